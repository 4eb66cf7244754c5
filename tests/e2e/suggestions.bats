#!/usr/bin/env bats
# A mistyped command, option or setting gets the nearest right one suggested.

load common

@test "a mistyped command or option gets the nearest one" {
    local typed meant
    while IFS='|' read -r typed meant; do
        # shellcheck disable=SC2086
        run -2 profctl $typed
        contains "$output" "did you mean '$meant'?"
    done <<'END'
optimise -- make|optimize
stauts|status
STATUS|status
instr|instrument
trace reprot app|trace report
trcae diff a b|trace diff
sample rec|sample record
--stroe x status|--store
status --jsno|--json
status -json|--json
merge --normalise|--normalize
merge --outptu=all.bundle|--output
END
}

@test "a mistyped setting gets the nearest one" {
    echo 'Min-Rums = 2' >"$PROFCTL_CONFIG"
    run -1 profctl status
    contains "$output" "unknown key 'Min-Rums'; did you mean 'min_runs'?"
}

@test "nothing is suggested for what resembles nothing" {
    local typed
    for typed in frobnicate 'status --colour' 'status -x' "$(printf 'a%.0s' {1..5000})"; do
        # shellcheck disable=SC2086
        run -2 profctl $typed
        [[ $output != *"did you mean"* ]]
    done
}
