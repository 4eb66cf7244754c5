# shellcheck shell=bash
# Twins: the tools that could tell one from its program, and those that rewrite binaries.

if wanted check; then
    debian gdb libcap2-bin patchelf mold sysvinit-utils qemu-user gcc-aarch64-linux-gnu \
        libc6-dev-arm64-cross
fi

if wanted bench; then
    sources lua5.4 libzstd
fi
