# shellcheck shell=bash
# GCC's own source, for `make gcc-cycle`.

if wanted gcc-cycle; then
    debian g++ flex bison m4 gawk quilt lsb-release xz-utils libgmp-dev libmpfr-dev libmpc-dev \
        valgrind autoconf autoconf2.69 automake libtool
    sources gcc-12 bzip2 zlib ed mawk libyaml jansson lua5.4
fi
