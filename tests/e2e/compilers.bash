# shellcheck shell=bash
# For tests that build programs; load it after `common`. `cc` and `c++` are the compiler that
# TEST_COMPILER names. tests/e2e/run says which tests are repeated for each one.

TEST_COMPILER=${TEST_COMPILER:-gcc-12}

use_compiler() {
    local dir=$PROFCTL_BUILD/tests/compilers/$1 c cxx
    c=$(compiler_command "$1") cxx=$(compiler_command "$1" c++)
    need "$c" "$cxx"
    if [ ! -e "$dir/c++" ]; then
        mkdir -p "$dir"
        ln -sf "$(command -v "$c")" "$dir/cc"
        ln -sf "$(command -v "$cxx")" "$dir/c++"
    fi
    export TEST_COMPILER=$1 PATH=$dir:$PATH CC=cc CXX=c++
}

setup() {
    scratch_setup
    use_compiler "$TEST_COMPILER"
}

# fixture NAME: copies tests/fixtures/programs/NAME into the current folder.
fixture() {
    cp -R "$FIXTURES/programs/$1/." .
}

# disguised_compiler SHELL-CODE: puts a `cc` first on PATH that runs the code, then the real one.
disguised_compiler() {
    mkdir -p ../disguise
    printf '#!/bin/sh\n%s\nexec "%s" "$@"\n' "$1" "$(command -v cc)" >../disguise/cc
    chmod +x ../disguise/cc
    PATH=$BATS_TEST_TMPDIR/disguise:$PATH
}

# function_field FIELD FUNCTION [PACKAGE]: one line for each source that has the function.
function_field() {
    profctl show "${3:-app}" --json |
        jq -r --arg name "$2" ".functions[] | select(.name == \$name) | .$1"
}

# max_count FUNCTION [PACKAGE]: for a function without loops, how often it was called.
max_count() {
    function_field max_count "$@"
}

# status_field FIELD [PACKAGE]
status_field() {
    profctl status "${2:-app}" --json | jq -r ".packages[0].$1"
}

# outcomes [PACKAGE]: what became of the last build's calls, sorted, each named once.
outcomes() {
    profctl show "${1:-app}" --commands --json | jq -r '[.commands[].outcome] | unique | join(" ")'
}

# machine_code FILE: a checksum of the instructions and their addresses.
machine_code() {
    objdump -d "$1" | tail -n +4 | sed 's/ *<.*>$//; /^[0-9a-f]* *<.*>:$/d' | cksum
}

# is_instrumented FILE: a missing file ends the test, since `!` would take any status for "no".
is_instrumented() {
    [ -f "$1" ] || { echo "$1 is missing" >&3 && kill $$; }
    readelf -n "$1" | grep -q profctl
}

is_clang() {
    [[ $TEST_COMPILER == clang* ]]
}

# by_hand TRAINING FLAGS [MAKE-ARGUMENT...]: PGO with the stock compiler, in the current folder.
by_hand() {
    local use='-fprofile-use -fprofile-correction -fprofile-partial-training'
    LLVM_PROFILE_FILE=hand.profraw sh -c "make -s CFLAGS='$2 -fprofile-generate' ${*:3} && $1" >/dev/null
    if is_clang; then
        "$(cc -print-prog-name=llvm-profdata)" merge --sparse -o hand.profdata hand.profraw
        use=-fprofile-use=$PWD/hand.profdata
    fi
    make -s -B CFLAGS="$2 $use" "${@:3}"
}

# conda-forge's Clang has no plugin for GNU ld.
lto_linker() {
    [ "$TEST_COMPILER" != clang-newest ] || echo -fuse-ld=lld
}
