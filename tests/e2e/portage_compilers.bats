#!/usr/bin/env bats
# bats file_tags=families

load common
load compilers
load portage

@test "portage: instrument, run and evaluate with each compiler" {
    local compiler answer instrumented
    compiler=$(compiler_command "$TEST_COMPILER")
    need "$compiler"
    # The newest compilers may be in a home that no other user can enter.
    # shellcheck disable=SC2016
    make_conf "CC=\"$compiler\"" 'FEATURES="${FEATURES} -userpriv"'
    profctl hooks install portage --root "$EPREFIX_DIR"
    profctl emerge --profile =app-misc/calc-1
    is_instrumented "$BIN/calc"
    answer=$("$BIN/calc" 20000)
    instrumented=$(machine_code "$BIN/calc")
    "$BIN/selftest"
    profctl evaluate
    run ! is_instrumented "$BIN/calc"
    equal "$("$BIN/calc" 20000)" "$answer"
    equal "$(status_field matched app-misc/calc)" 1
    "$compiler" -O2 -s -o plain "$EPREFIX_DIR"/sources/calc/{main,operations,text}.c
    [ "$(machine_code "$BIN/calc")" != "$(machine_code plain)" ]
    [ "$(machine_code "$BIN/calc")" != "$instrumented" ]
}
