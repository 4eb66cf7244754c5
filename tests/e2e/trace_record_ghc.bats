#!/usr/bin/env bats
# Recording traces of Haskell builds.

load common
load trace_record

setup() {
    scratch_setup
    need ghc
    use_fixture haskell
}

@test "ghc --make: the slow module comes first, with allocations" {
    record ghc -O --make Main.hs
    equal "$(./Main)" "(42,True)"
    equal "$(report '.modules[0].name')" Shapes.Slow_one
    equal "$(spans 'map(select(.name == "Simplifier")) | length > 3 and all(.args.alloc > 0)')" true
    equal "$(count Compile) $(count Link)" "1 0"
}

# bats test_tags=sanitize
@test "ghc -j -fllvm: opt and llc lie inside the span of their own module" {
    need opt llc
    # With every span kept, the names of the functions tell which module a tool worked on.
    echo "trace_level = fine" >"$PROFCTL_CONFIG"
    record ghc -j2 -fllvm -no-link Main.hs
    equal "$(report '.modules[0].name')" Shapes.Slow_one
    equal "$(count RunTool | awk '{ print ($1 >= 6) }')" 1
    # shellcheck disable=SC2016
    local around='map(select(.name == "CompileModule")) as $modules
        | map(select(.name == "OptFunction" and (.args.detail | startswith(SYMBOLS))) as $function
            | [$modules[] | select(.pid == $function.pid and .tid == $function.tid and
                .ts <= $function.ts and $function.ts < .ts + .dur) | .args.module]) | unique | tojson'
    equal "$(spans "${around/SYMBOLS/\"Plain_double\"}")" '[["Plain"]]'
    equal "$(spans "${around/SYMBOLS/\"ShapesziSlowzuone_\"}")" '[["Shapes.Slow_one"]]'
}

# outcome COMMAND...: what a build of two modules prints, and the files and machine code it leaves.
outcome() {
    rm -f ./*.o ./*.hi
    "$@" sh -c 'ghc -Wall -O Plain.hs Broken.hs >../both 2>&1; echo "status $?" >>../both
        ghc -Wall -O Broken.hs >../out 2>../err; true'
    cat ../both ../out ../err
    find . -type f | sort
    objcopy -O binary -j .text Plain.o /dev/stdout | cksum
}

@test "tracing changes neither GHC's messages, nor their order, nor the code" {
    printf 'module Broken where\nimport Plain\nx :: Bool\nx = double 1\n' >Broken.hs
    plain=$(outcome env)
    contains "$plain" "Couldn't match"
    equal "$(outcome record)" "$plain"
    [ "$(count Parser)" -eq 3 ]
}

@test "GHC keeps its colours on a terminal" {
    need script
    export TERM=xterm
    plain=$(script -qec 'ghc -fforce-recomp -Wsafe -c Plain.hs' /dev/null)
    contains "$plain" $'\e['
    traced=$(script -qec 'profctl trace record -- ghc -fforce-recomp -Wsafe -c Plain.hs' /dev/null)
    equal "$(grep -v profctl: <<<"$traced")" "$plain"
}

@test "queries, evaluation and the user's own timings pass through" {
    same_when_traced ghc --numeric-version
    same_when_traced ghc -e 'putStrLn "*** mine:"'
    run -0 record ghc -ddump-timings -c Plain.hs
    contains "$output" "Parser [Plain]: alloc="
}

@test "a GHC that cannot write an eventlog still gives phases" {
    mkdir ../bin
    printf '#!/bin/sh\nunset LD_LIBRARY_PATH\nexec %s "$@"\n' "$(command -v ghc)" >../bin/ghc
    chmod +x ../bin/ghc
    PATH=$BATS_TEST_TMPDIR/bin:$PATH record ghc -no-link Main.hs
    equal "$(report '.modules[0].name')" Shapes.Slow_one
}
