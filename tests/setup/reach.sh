# shellcheck shell=bash
# Build tools that hide, watch or cache compilers, and the programs that must not notice the catcher.

if wanted check; then
    debian scons sccache bear golang-go mold musl-tools fakeroot python3
    [ "$(uname -m)" != x86_64 ] || debian libc6-i386
    conda cmake-newest cmake ninja
fi
