#!/usr/bin/env bats
# The setting `bench` under real Portage.

load common
load compilers
load portage

# evaluate_with OPTIMISED PLAIN [OPTION...]: the bench runs either command, by the build that it finds.
evaluate_with() {
    unshare -m true || unshare -Urm true || unavailable "there are no mount namespaces here"
    profctl emerge --profile =app-misc/calc-1 >/dev/null
    "$BIN/calc" 1000 && "$BIN/selftest"
    printf '[package app-misc/calc]\nbench = %s\n' \
        "if grep -q -e -fprofile-use $BIN/calc; then $1; else $2; fi" >"$PROFCTL_CONFIG"
    run -0 profctl evaluate "${@:3}"
}

@test "portage: a faster rebuild is kept, with its measured gain" {
    record_switches
    profctl hooks install portage
    evaluate_with true 'sleep 0.05' --effort max
    is_optimized "$BIN/calc"
    equal "$(state app-misc/calc) $(status_field effort app-misc/calc)" "optimized max"
    equal "$(status_field 'measured.low > 0' app-misc/calc)" true
    contains "$(profctl status app-misc/calc)" "% faster"
    run -1 grep "$GENTOO" /proc/mounts
}

@test "portage: a slower rebuild is not kept" {
    evaluate_with 'sleep 0.05' true
    is_plain "$BIN/calc"
    equal "$(state app-misc/calc) $(status_field measured app-misc/calc)" "skipped null"
    contains "$(status_field reason app-misc/calc)" "% slower"
}
