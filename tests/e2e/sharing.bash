# shellcheck shell=bash
# For the tests that move profiles between stores; load it after `compilers`. Each round of `calc`
# calls `step` once, so that function's count tells which runs a profile holds.

instrument_calc() {
    fixture calc
    profctl instrument -- make -s
}

# on MACHINE COMMAND...: with another store.
on() {
    PROFCTL_STORE=$BATS_TEST_TMPDIR/$1 "${@:2}"
}

# clone_store MACHINE...: machines that begin as copies of this one.
clone_store() {
    local machine
    for machine; do
        cp -a "$PROFCTL_STORE" "$BATS_TEST_TMPDIR/$machine"
    done
}

# contribute MACHINE ROUNDS: runs calc there once, and exports all of its runs as MACHINE.bundle.
contribute() {
    on "$1" ./calc "$2"
    on "$1" profctl export app -o "$1.bundle"
}

# rounds [PACKAGE-OR-FILE]
rounds() {
    max_count step "$@"
}

# flip_byte FILE OFFSET
flip_byte() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N 1 "$1")
    put_bytes "$1" "$2" "\\0$(printf %o $((byte ^ 0x10)))"
}

# put_bytes FILE OFFSET ESCAPES
put_bytes() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
