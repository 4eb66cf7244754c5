# shellcheck shell=bash
# Reading traces: the compilers that write them, and the benchmark's corpus and baseline.

if wanted check; then
    debian clang-14 clang-19
fi

if wanted bench; then
    debian clang-19 yajl-tools
    sources ninja-build
fi
