# shellcheck shell=bash
# The runtime hook: confined programs, a 32-bit target, faults, and a real daemon.

if wanted check; then
    debian libseccomp-dev fakeroot mold strace gcc-i686-linux-gnu libc6-dev-i386-cross \
        libevent-dev musl-tools file
    sources memcached zlib file
fi

if wanted bench; then
    sources lua5.4
fi
