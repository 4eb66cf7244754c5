#!/usr/bin/env bats
# Optimised compiles through ccache, and on distcc servers that have no store.

load common
load compilers
# shellcheck source=../distcc.sh
source "$PROJECT/tests/distcc.sh"

setup() {
    scratch_setup
    use_compiler "$TEST_COMPILER"
    export CCACHE_DIR=$BATS_TEST_TMPDIR/ccache DISTCC_DIR=$BATS_TEST_TMPDIR/distcc
    mkdir "$DISTCC_DIR"
    need ccache distcc distccd
    fixture calc
}

teardown() {
    stop_servers
}

# afresh MAKE-ARGUMENT...: an optimised build from nothing.
afresh() {
    rm -f calc ./*.o out/*.o
    profctl optimize -- make -j2 "$@"
    equal "$(status_field matched) $(outcomes)" "1 optimized plain"
}

train() {
    profctl instrument -- make "$@"
    "$(find . -name calc -type f)" 5000
}

cache_hits() {
    ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { n += $2 } END { print n }'
}

# bats test_tags=families
@test "ccache serves the same profile, and misses for another" {
    train CFLAGS=-O2
    afresh CFLAGS='-O2 -g'
    cksum ./*.o >../local
    afresh CFLAGS='-O2 -g' CC='ccache cc'
    afresh CFLAGS='-O2 -g' CC='ccache cc'
    equal "$(cache_hits) $(cksum ./*.o)" "3 $(cat ../local)"
    profctl instrument -- make CFLAGS=-O2
    ./calc 77
    afresh CFLAGS='-O2 -g' CC='ccache cc'
    equal "$(cache_hits)" 3
    cksum ./*.o >../cached
    afresh CFLAGS='-O2 -g'
    equal "$(cksum ./*.o)" "$(cat ../cached)"
}

# bats test_tags=families
@test "two distcc servers do every compile, and their objects equal local ones" {
    [ "$TEST_COMPILER" != clang-newest ] || skip "the server's user may not reach this compiler"
    serve && serve
    train CFLAGS=-O2
    afresh CFLAGS=-O2
    cksum ./*.o >../local
    DISTCC_FALLBACK=0 afresh CFLAGS=-O2 CC='distcc cc'
    equal "$(served) $(cksum ./*.o)" "3 $(cat ../local)"
    equal "$(echo ./*.gcda)" './*.gcda'
}

@test "so they do for outputs in other folders, and with debug information the code is equal" {
    serve
    mkdir out
    train CFLAGS=-O2
    for folder in out ../app/out "$PWD/out"; do
        afresh CFLAGS='-O2 -g' O="$folder"
        machine_code out/calc >../local
        afresh CFLAGS='-O2 -g' O="$folder" CC='distcc cc'
        equal "$(machine_code out/calc)" "$(cat ../local)"
    done
    equal "$(served)" 9
}

@test "a source whose macros mean something else on a server stays here" {
    serve
    echo 'const char *built = __DATE__;' >>text.c
    train CFLAGS=-O2
    SOURCE_DATE_EPOCH=0 afresh CFLAGS=-O2 CC='distcc cc'
    equal "$(served)" 2
    grep -qa 'Jan  1 1970' calc
}

@test "ccache in front of distcc sends each compile once" {
    serve
    train CFLAGS=-O2
    afresh CFLAGS=-O2
    cksum ./*.o >../local
    CCACHE_PREFIX=distcc afresh CFLAGS=-O2 CC='ccache cc'
    CCACHE_PREFIX=distcc afresh CFLAGS=-O2 CC='ccache cc'
    equal "$(served) $(cache_hits) $(cksum ./*.o)" "3 3 $(cat ../local)"
}

@test "a server with another compiler version is not used" {
    need gcc-11
    serve gcc-11
    train CFLAGS=-O2
    afresh CFLAGS=-O2
    cksum ./*.o >../local
    afresh CFLAGS=-O2 CC='distcc cc'
    equal "$(served) $(cksum ./*.o)" "0 $(cat ../local)"
    grep -q COMPILE_ERROR "$farm/0/log"
}
