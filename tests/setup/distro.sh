# shellcheck shell=bash
# Debian, makepkg and rpm packaging, and profctl's own packages.

if wanted check; then
    debian build-essential curl debhelper devscripts fakeroot libarchive-tools lintian makepkg \
        createrepo-c dnf dnf-plugins-core git pacman-package-manager rpm util-linux valgrind zstd
fi

if wanted check bench; then
    sources ncompress
fi

if wanted bench; then
    debian debhelper iproute2 mmdebstrap sbuild uidmap
fi
