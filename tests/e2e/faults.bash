# shellcheck shell=bash
# Fault injection, for any command that changes the store.
#
# Each function takes RESET CHECK COMMAND... For each system call that it aims at, it calls RESET to
# put the store in its starting state, runs the command with that one call sabotaged, and calls
# CHECK, which finds the command's $status and $output as `run` left them.

# each_fault CALLS PATTERN FAULT RESET CHECK COMMAND...: aims at those of the comma-separated CALLS
# whose traced line matches PATTERN. FAULT is in strace's syntax.
each_fault() {
    local trace=$BATS_TEST_TMPDIR/fault-trace points point
    need strace
    "$4"
    # LeakSanitizer cannot work under a tracer.
    local -x ASAN_OPTIONS=detect_leaks=0
    run strace -qq -y -s 0 -o "$trace" -e "trace=$1" "${@:6}"
    points=$(PATTERN=$2 awk -F '(' '{ n = ++seen[$1] } $0 ~ ENVIRON["PATTERN"] { print $1 ":" n }' \
        "$trace")
    [ -n "$points" ]
    for point in $points; do
        echo "$3 at $point"
        "$4"
        run strace -qq -o "$trace" -e "trace=${point%:*}" \
            -e "inject=${point%:*}:$3:when=${point#*:}" "${@:6}"
        grep -qE 'INJECTED|killed by SIGKILL' "$trace"
        "$5"
    done
}

SPACE_TAKING_CALLS='/^(openat|mkdir|mkdirat|write|pwrite64|rename|renameat2?|link|linkat|fsync|fdatasync)$'
OTHER_CHANGING_CALLS='/^(unlink|unlinkat|rmdir|fchmod|chmod|fchmodat|ftruncate|flock)$'

store_changes() {
    echo "^openat.*O_CREAT.*$PROFCTL_STORE|^[^o].*$PROFCTL_STORE"
}

kill_at_each_change() {
    each_fault "$SPACE_TAKING_CALLS,$OTHER_CHANGING_CALLS" "$(store_changes)" signal=KILL "$@"
}

fill_disk_at_each_change() {
    each_fault "$SPACE_TAKING_CALLS" "$(store_changes)" error=ENOSPC "$@"
}

# keep_store, then restore_store: the usual RESET.
keep_store() {
    rm -rf "$BATS_TEST_TMPDIR/kept-store"
    cp -a "$PROFCTL_STORE" "$BATS_TEST_TMPDIR/kept-store"
}

restore_store() {
    rm -rf "$PROFCTL_STORE"
    cp -a "$BATS_TEST_TMPDIR/kept-store" "$PROFCTL_STORE"
}
