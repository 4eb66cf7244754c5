#!/usr/bin/env bats
# Twins under real Portage.

load common
load compilers
load portage
load twins

@test "portage: a binary package carries its twins to another machine" {
    echo 'one_in = 2' >"$PROFCTL_CONFIG"
    profctl hooks install portage --root "$EPREFIX_DIR"
    PROFCTL_STORE=$GENTOO/host profctl emerge --profile --buildpkgonly =app-misc/calc-1
    emerge --usepkgonly app-misc/calc
    has_twin "$BIN/calc"
    repeat "$BIN/calc" 10
    runs=$(runs_of app-misc/calc calc)
    [ "$runs" -gt 0 ]
    [ "$runs" -lt "$TRIES" ]
    equal "$(max_count step app-misc/calc) $(status_field one_in app-misc/calc)" "$((runs * 10)) 2"
}

@test "portage: an installed library is trained in a window, and its rebuild leaves no twin" {
    profctl emerge --profile =dev-libs/text-1
    library=$(status_field 'binaries[].path' dev-libs/text:1 | grep '\.so')
    has_twin "$library"
    open_window dev-libs/text:1
    is_instrumented "$library"
    python3 -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1]).classify(3)' "$library"
    close_window
    equal "$(runs_of dev-libs/text:1 "${library##*/}")" 1
    profctl evaluate dev-libs/text:1
    equal "$(state dev-libs/text:1)" optimized
    run ! has_twin "$library"
}
