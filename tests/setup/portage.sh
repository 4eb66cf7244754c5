# shellcheck shell=bash
# Real Portage, and what its ebuilds in the tests are made from.

if wanted check; then
    debian pax-utils debugedit ccache strace util-linux bzip2 zstd file busybox curl \
        gcc-i686-linux-gnu libc6-dev-i386-cross valgrind autoconf automake autopoint pkgconf
    sources lua5.4 make-dfsg
    pypi portage portage==3.0.83 emerge
fi
