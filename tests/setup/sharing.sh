# shellcheck shell=bash
# Sharing profiles: a cross compiler and its emulator, a web server, signatures and archives.

if wanted check; then
    debian gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user busybox curl gpg gpg-agent gpgv \
        xz-utils util-linux
fi

if wanted bench; then
    sources lua5.4
fi
