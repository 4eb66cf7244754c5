# shellcheck shell=bash
# The versions of Clang, each with its own runtime to compare with, its linker and llvm-profdata.

if wanted check bench corpus; then
    debian clang-19 libclang-rt-19-dev llvm-19 lld-19
fi

if wanted check; then
    debian clang-14 libclang-rt-14-dev llvm-14 lld-14 strace
    conda clang-newest clang clangxx lld llvm-tools compiler-rt
fi
