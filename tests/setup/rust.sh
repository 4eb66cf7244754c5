# shellcheck shell=bash
# Two releases of Rust, and two real programs with the crates that they depend on.

if wanted check; then
    conda rust-1.85 rust=1.85
fi

if wanted check bench; then
    conda rust-newest rust
fi

if wanted bench; then
    debian librust-pulldown-cmark-dev librust-getopts-dev librust-hexyl-dev
fi
