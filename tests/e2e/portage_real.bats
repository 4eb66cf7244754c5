#!/usr/bin/env bats
# Real programs under real Portage: Lua, trained by use, and GNU make, trained only by emerging Lua.
# bats file_tags=long

load common
load compilers
load portage

WORKLOADS=$PROJECT/tests/bench/workloads

@test "portage: make is trained by emerging other packages" {
    need autoreconf autopoint
    local sources=$EPREFIX_DIR/sources
    debian_source lua5.4 "$sources/lua" --skip-patches
    debian_source make-dfsg "$sources/make"
    (cd "$sources/make" && autoreconf -fi)
    chmod -R go+rX "$sources"
    record_switches
    profctl hooks install portage --root "$EPREFIX_DIR"
    profctl emerge --profile dev-build/make
    is_instrumented "$BIN/make"
    equal "$(state dev-build/make)" instrumented

    PATH=$BIN:$PATH emerge dev-lang/lua
    is_plain "$BIN/lua"
    cp "$BIN/lua" plain-lua
    equal "$(state dev-build/make)" ready
    [ "$(max_count update_file dev-build/make)" -gt 30 ]
    profctl evaluate
    is_optimized "$BIN/make"
    equal "$(status_field 'matched > 0.99' dev-build/make)" true
}

@test "portage: the evaluated Lua executes fewer instructions than the -O2 one" {
    need valgrind
    profctl emerge --profile dev-lang/lua
    "$BIN/lua" "$WORKLOADS/train.lua"
    run -3 profctl evaluate dev-lang/lua
    "$BIN/luac" -p "$WORKLOADS/train.lua"
    profctl evaluate
    is_optimized "$BIN/lua"
    equal "$("$BIN/lua" "$WORKLOADS/measure.lua")" "$(./plain-lua "$WORKLOADS/measure.lua")"
    local optimized plain
    optimized=$(instructions "$BIN/lua" "$WORKLOADS/measure.lua")
    plain=$(instructions ./plain-lua "$WORKLOADS/measure.lua")
    echo "# Lua: $optimized instructions, against $plain" >&3
    [ "$optimized" -lt "$plain" ]
}
