# shellcheck shell=bash
# Sampling: perf is the peer, Lua and a Haskell program are subjects, and the package managers fill
# scratch databases.

if wanted check bench; then
    debian linux-perf libc6-dbg
    sources lua5.4
fi

if wanted check; then
    debian clang-14 clang-19 ghc chromium dwz rpm pacman-package-manager
fi
