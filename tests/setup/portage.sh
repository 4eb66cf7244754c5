# shellcheck shell=bash
# Real Portage, and what its ebuilds in the tests and benchmarks are made from.

if wanted check bench; then
    debian python3-venv pax-utils debugedit ccache strace util-linux bzip2 zstd file busybox \
        gcc-i686-linux-gnu libc6-dev-i386-cross valgrind
    # The build user must be able to run this Python, so it is the system's.
    if [ ! -x "$PROFCTL_TOOLS/portage/bin/emerge" ]; then
        /usr/bin/python3 -m venv "$PROFCTL_TOOLS/portage"
        "$PROFCTL_TOOLS/portage/bin/pip" install -q portage==3.0.83
    fi
fi

if wanted bench; then
    sources lua5.4 make-dfsg
fi
