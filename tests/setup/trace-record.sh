# shellcheck shell=bash
# The compilers and tools whose work is traced.

if wanted check bench; then
    debian gcc-12-plugin-dev clang-19 ghc
    conda julia-1.10 julia=1.10.4
    conda julia-1.12 julia=1.12
fi

if wanted check; then
    debian gcc-11-plugin-dev clang-14 lld-14 lld-19 llvm llvm-19 bsdutils
    conda clang-newest clang clangxx lld llvm-tools compiler-rt
fi

if wanted bench; then
    sources ninja-build lua5.4
fi
