# shellcheck shell=bash
# The runtime hook: confined programs, a 32-bit target, faults, and a real daemon.

if wanted check; then
    debian libseccomp-dev strace util-linux gcc-i686-linux-gnu libc6-dev-i386-cross
fi

if wanted check bench; then
    debian libevent-dev
    sources memcached
fi

if wanted bench; then
    sources lua5.4
fi
