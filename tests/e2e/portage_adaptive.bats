#!/usr/bin/env bats
# Under real Portage, the adaptive mode takes a system from plain to optimised. After the set-up,
# only the service's and the timer's commands are run, and the date is injected.
# shellcheck disable=SC2016

load common
load compilers
load portage
load survey
load twins

on_day() {
    export PROFCTL_NOW=$((1800000000 + $1 * 86400))
}

# What the timer runs. Prints "PACKAGE RESULT" for each package that was rebuilt.
timer() {
    profctl evaluate --json >result 2>log || { cat log >&2 && return 1; }
    profctl gc >/dev/null
    jq -r '.packages[] | select(.result | IN("left", "waiting") | not) | "\(.name) \(.result)"' result
}

# use TIMES: one run in 32 of these is counted.
use() {
    yes 50 | head -n "$1" | xargs -n 1 "$BIN/calc" | sort -u >>answers
}

merge_numbers() {
    cat "$EPREFIX_DIR"/var/db/pkg/{app-misc/user-1,dev-libs/text-1}/COUNTER
}

@test "adaptive: the mode alone builds plainly, and nothing is rebuilt without a survey" {
    need_sampling
    on_day 0
    record_switches
    # The busy package is older than profctl, and its USE flags are no longer the configured ones.
    USE=fast emerge '=app-misc/calc-1' '=dev-libs/text-1'
    profctl hooks install portage
    make_conf PROFCTL_MODE=adaptive
    emerge app-misc/user
    is_plain "$BIN/user"
    merge_numbers >numbers
    use 1
    equal "$(timer)" ""
}

@test "adaptive: a busy package is trained, and the plan says so first" {
    need_sampling
    on_day 0
    alone sh -c 'profctl survey --forever --root "$EPREFIX_DIR" & survey=$!
        until grep -q perf_event /proc/$survey/maps; do sleep 0.02; done
        "$BIN/user"
        (ulimit -t 2 && while "$BIN/calc" 2000000000; do :; done)
        kill $survey && wait $survey'
    equal "$(planned app-misc/calc)" "train: it is busy; one run in 32 will be counted"
    equal "$(planned app-misc/user)" "leave: it is idle"
    equal "$(profctl evaluate --pretend --json | jq -r '.packages[] | select(.result == "train").name')" app-misc/calc
    [ ! -e "$PROFCTL_STORE/packages/app-misc%2Fcalc" ]
    equal "$(PROFCTL_MODE=off timer)" ""

    equal "$(timer)" "app-misc/calc instrumented"
    has_twin "$BIN/calc"
    contains "$(vdb app-misc/calc-1 USE)" fast
}

@test "adaptive: it is optimised at the first fair evidence, though one program never runs" {
    need_sampling
    on_day 1
    use 300
    equal "$(timer)" ""
    equal "$(status_field evidence app-misc/calc)" thin
    on_day 6
    use 10000
    equal "$(timer)" "app-misc/calc optimized"
    equal "$(runs_of app-misc/calc selftest)" 0
    equal "$(status_field 'matched > 0.99' app-misc/calc)" true
    has_twin "$BIN/calc"
    on_day 7
    equal "$(timer)" ""
    contains "$(planned app-misc/calc)" "wait: optimised once"
}

@test "adaptive: once settled it is optimised again, no twin is left, and idle ones were never rebuilt" {
    need_sampling
    on_day 13
    use 10300
    equal "$(timer)" "app-misc/calc optimized"
    equal "$(status_field evidence app-misc/calc) $(state app-misc/calc)" "settled optimized"
    is_optimized "$BIN/calc"
    is_optimized "$BIN/selftest"
    run ! has_twin "$BIN/calc"
    run ! has_twin "$BIN/selftest"
    profctl doctor "$BIN"/*
    use 200
    equal "$(run_file_count) $(sort -u answers | wc -l)" "0 1"
    on_day 14
    equal "$(timer)" ""
    equal "$(planned app-misc/calc)" "leave: it is optimised"
    equal "$(merge_numbers)" "$(cat numbers)"
}
