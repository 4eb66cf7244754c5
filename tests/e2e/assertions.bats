#!/usr/bin/env bats
# The tests' own helpers must be able to fail.

load common

# passes ASSERTION: runs it as a test of its own, beside a plain program called "present".
passes() {
    printf '%s\n' "BATS_TEST_DIRNAME='$BATS_TEST_DIRNAME'" 'load common' 'load compilers' \
        "setup() { cd '$PWD'; }" '@test inner {' "$1" true '}' >inner.bats
    cp /bin/true present
    bats inner.bats
}

@test "a file that is missing does not pass for one without counters" {
    run -0 passes 'run ! is_instrumented present'
    run -1 passes 'run ! is_instrumented absent'
    contains "$output" "absent is missing"
    run -1 passes '! is_instrumented absent'
}
