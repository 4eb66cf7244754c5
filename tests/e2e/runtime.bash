# shellcheck shell=bash
# For the tests of the runtime hook; load it after `compilers`. Their programs call work().

setup() {
    scratch_setup
    use_compiler "$TEST_COMPILER"
    cp "$FIXTURES"/runtime/*.c* .
    calls_so_far=0 started=()
}

teardown() {
    [ ${#started[@]} -eq 0 ] || kill -KILL "${started[@]}" 2>/dev/null || true
    [ ${#started[@]} -eq 0 ] || wait "${started[@]}" 2>/dev/null || true
    [ -z "${public:-}" ] || rm -rf "$public"
}

# instrumented COMMANDS: runs shell commands as an instrumented build of the package `app`.
instrumented() {
    profctl instrument -p app -- sh -ec "$1"
}

# build NAME [FLAG...]: NAME from NAME.c and work.c, instrumented.
build() {
    instrumented "cc -O2 -c $1.c work.c ${*:2} && cc -o $1 $1.o work.o ${*:2}"
}

# How often work() has been called.
calls() {
    max_count work | awk '{ sum += $1 } END { print sum + 0 }'
}

# Leaves the calls so far out of the next calls_grew_by.
count_from_here() {
    calls_so_far=$(calls)
}

# calls_grew_by NUMBER [LABEL]: since this was last asked.
calls_grew_by() {
    local now
    now=$(calls)
    equal "${2:-}: $((now - calls_so_far))" "${2:-}: $1"
    calls_so_far=$now
}

runs() {
    status_field 'binaries[0].runs'
}

run_files() {
    find "$PROFCTL_STORE/runs" -type f
}

# Has teardown end the last background job.
end_with_the_test() {
    started+=("$!")
}

# eventually COMMAND...: waits up to a minute for it to succeed.
eventually() {
    local tries
    for ((tries = 0; tries < 1200; tries++)); do
        "$@" && return
        sleep 0.05
    done
    return 1
}
