# shellcheck shell=bash
# Building, the linters, and the compilers and build systems that most tests use.

debian gcc libc6-dev make binutils scdoc libarchive-dev zlib1g-dev libinih-dev libelf-dev \
    libdeflate-dev libdw-dev libxxhash-dev libiberty-dev

if wanted lint; then
    debian clang-format clang-tidy shellcheck libcmocka-dev
fi

if wanted check bench corpus; then
    debian g++ jq valgrind cmake meson ninja-build autoconf automake libtool pkgconf
fi

if wanted check; then
    debian libcmocka-dev bats gcc-11 g++-11 lld ccache distcc strace zsh gfortran
    conda jq jq
    conda gcc-newest gcc_linux-64 gxx_linux-64
fi

if wanted fuzz; then
    debian clang-14 libclang-rt-14-dev
fi

if wanted check; then
    sources cjson
fi

if wanted check bench; then
    sources lua5.4
fi

if wanted bench; then
    sources jq ninja-build
fi
