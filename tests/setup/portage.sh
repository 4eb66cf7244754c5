# shellcheck shell=bash
# Real Portage, and what its ebuilds in the tests are made from.

if wanted check; then
    debian python3-venv pax-utils debugedit ccache strace util-linux bzip2 zstd file busybox curl \
        gcc-i686-linux-gnu libc6-dev-i386-cross valgrind autoconf automake autopoint pkgconf
    sources lua5.4 make-dfsg
    # The build user must be able to run this Python, so it is the system's.
    if [ ! -x "$PROFCTL_TOOLS/portage/bin/emerge" ]; then
        /usr/bin/python3 -m venv "$PROFCTL_TOOLS/portage"
        "$PROFCTL_TOOLS/portage/bin/pip" install -q portage==3.0.83
    fi
fi
