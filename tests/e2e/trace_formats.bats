#!/usr/bin/env bats
# bats file_tags=sanitize
# trace report, merge and diff on traces that other tools wrote.

load common

SAMPLES=$FIXTURES/trace-formats

# query FILTER OPERAND...: a part of the JSON report.
query() {
    profctl trace report --json "${@:2}" >report.out
    jq -c "$1" report.out
}

# job FILE EPOCH DURATION: a trace of one compile, half of it in the back end.
job() {
    local name=${1##*/}
    mkdir -p "$(dirname "$1")"
    jq -n --arg file "${name%.json}.c" --argjson epoch "$2" --argjson dur "$3" '{
        traceEvents: [{name: "Backend", dur: ($dur / 2)},
                      {name: "Compile", dur: $dur, args: {file: $file}}]
            | map(. + {ph: "X", pid: 7, tid: 7, ts: 0}),
        beginningOfTime: (1700000000000000 + $epoch)}' >"$1"
}

@test "every way to write a Chrome trace gives the same report" {
    local expected variant
    cp "$SAMPLES/clang-19.json" plain.json
    expected=$(query . plain.json)
    jq -S --tab . plain.json | sed 's/$/\r/' >sorted.json
    { printf '\xef\xbb\xbf' && cat plain.json; } >marked.json
    sed -E 's/("ts":[0-9]+)/\1.000/g; s/("dur":[0-9]+)/\100e-2/g' plain.json >fractional.json
    jq -c '.traceEvents |= map(if .ph == "X" then (.ph = "B" | del(.dur)),
        {ph: "E", pid, tid, ts: (.ts + .dur)} else . end)' plain.json >pairs.json
    jq -c '.traceEvents |= map(if .ph == "X" then (.ph = "b" | .id = "0x1" | del(.dur)),
        {ph: "e", id: "0x1", name, pid, tid, ts: (.ts + .dur)} else . end)' plain.json >async.json
    jq -c .traceEvents plain.json >bare.json
    sed 's/]$//' bare.json >unterminated.json
    sed 's/]$/,/' bare.json >comma.json
    gzip -c plain.json >packed.json.gz
    cp plain.json no-suffix
    for variant in sorted.json marked.json fractional.json pairs.json async.json bare.json \
        unterminated.json comma.json packed.json.gz no-suffix; do
        echo "$variant"
        equal "$(query . "$variant")" "$expected"
    done
}

@test "in a folder, unrelated files are ignored and damaged traces are named" {
    mkdir -p build/sub
    cp "$SAMPLES/clang-14.json" build/sub/good.json
    echo '[{"directory": "/", "file": "a.c", "arguments": ["cc"]}]' >build/compile_commands.json
    echo '{"name": "app", "runs": [1, {"artifacts": 2}]}' >build/package.json
    echo '[1, 2]' >build/list.json
    echo '{"not": json' >build/notes.txt
    cp "$(command -v jq)" build/program
    head -c 9000 "$SAMPLES/clang-19.json" >build/cut.json
    gzip -c "$SAMPLES/clang-19.json" | head -c 2000 >build/cut.json.gz
    head -c 30000 "$SAMPLES/ghc-9.0.2.eventlog" >build/cut.eventlog
    : >build/empty.json

    run --separate-stderr -0 profctl trace report --json build
    equal "$(jq -c '[.traces, .damaged, .events]' <<<"$output")" \
        "$(query '[1, 4, .events]' build/sub/good.json)"
    # shellcheck disable=SC2154
    equal "$(grep -o 'build/[^:]*' <<<"$stderr" | xargs)" \
        "build/cut.eventlog build/cut.json build/cut.json.gz build/empty.json"
    contains "$stderr" "build/cut.json: the JSON is cut short (at byte "
}

@test "a named file must be a sound trace, and a folder must hold one" {
    head -c 9000 "$SAMPLES/clang-19.json" >cut.json
    run -1 profctl trace report cut.json
    contains "$output" "cut.json: the JSON is cut short"
    echo '{"name": "app"}' >package.json
    run -1 profctl trace report package.json
    contains "$output" "package.json: not a trace"
    mkdir empty
    run -1 profctl trace report empty
    contains "$output" "no traces"
    run -2 profctl trace report --by line cut.json
    run -2 profctl trace report --csv --json cut.json
}

@test "a package's name means its stored traces, even beside a file of that name" {
    job "$PROFCTL_STORE/packages/app/traces/000001/first.json" 0 100
    job "$PROFCTL_STORE/packages/app/traces/000002/second.json" 0 100
    job app/local.json 0 100
    equal "$(query '[.files[].name]' app)" '["second.c"]'
    equal "$(query '[.files[].name]' app~1)" '["first.c"]'
    equal "$(query '[.files[].name]' ./app)" '["local.c"]'
    run -1 profctl trace report app~2
    contains "$output" "app~2: only 2 traced builds"
    run -1 profctl trace report other
    contains "$output" "other: no such file, and no package with traces"
}

@test "Clang: files, functions, headers with their chains, templates and families" {
    cp "$SAMPLES/clang-14.json" .
    equal "$(query '.files[] | [.name, .total_us, .frontend_us, .backend_us]' clang-14.json)" \
        '["tiny.cpp",254356,110495,111440]'
    equal "$(query '[.functions[].name] | sort' clang-14.json)" \
        '["long sum<long>(long const*, int)","main","work(long const*, int)"]'
    equal "$(query '.headers[] | select(.name == "/usr/include/features.h") | .children[].name' clang-14.json)" \
        '"./tiny.h > /usr/include/stdio.h > /usr/include/x86_64-linux-gnu/bits/libc-header-start.h"'
    # A family's time counts its recursion once.
    equal "$(query '.template_families[0] | [.name, .calls, .total_us]' clang-14.json)" \
        "$(query '.templates[] | select(.name == "Fib<20>") | ["Fib<$>", 19, .total_us]' clang-14.json)"
    run -0 profctl trace report --top 1 clang-14.json
    contains "$output" "Fib<20>"
    [[ $output != *"Fib<19>"* ]]
}

@test "phases are split by module, file or function" {
    local filter='[.events[] | select(.name == "Inference").children[].name]'
    contains "$(query "$filter" "$SAMPLES/julia-1.10.json")" '"Main.Demo"'
    contains "$(query "$filter" --by file "$SAMPLES/julia-1.10.json")" '"demo.jl"'
    contains "$(query "$filter" --by function "$SAMPLES/julia-1.10.json")" '"Main.Demo.top(::Int64)"'
}

@test "Julia's own methods count towards the function that caused them" {
    equal "$(query '.functions[0].name' "$SAMPLES/julia-1.10.json")" '"Main.Demo.top(::Int64)"'
    equal "$(jq '[.functions[0].children[].name] | any(. == "Base.rat(::Float64)")' report.out)" true
    equal "$(jq '([.functions[].self_us] | add) - .busy_us | fabs < 0.001' report.out)" true
}

@test "GHC's timings and eventlog, alone and joined" {
    local filter='.events[] | select(.name == "Desugar") | [.calls, .alloc_bytes, .children[].name]'
    equal "$(query '.events[] | select(.name == "Desugar").total_us' "$SAMPLES/ghc-9.0.2.dump-timings")" 6072
    equal "$(query "$filter" "$SAMPLES/ghc-9.0.2.eventlog")" '[1,null,"Lib"]'
    equal "$(jq -c '[.events[] | select(.name == "Simplifier" or .name == "Float out").calls] | sort' report.out)" '[2,7]'
    equal "$(query "$filter" "$SAMPLES"/ghc-9.0.2.*)" '[1,1053960,"Lib"]'
    equal "$(jq -c '[.traces, .modules[].name]' report.out)" '[1,"Lib"]'
}

@test "GCC's time reports, as text inside a build's log and as SARIF" {
    local filter='.files[] | [.total_us, .frontend_us, .backend_us, .alloc_bytes]'
    equal "$(query "$filter" "$SAMPLES/gcc-12-time-report.txt")" '[760000,300000,320000,3189760]'
    equal "$(jq '.passes[] | select(.name == "parser (global)").total_us' report.out)" 140000
    equal "$(query "$filter" "$SAMPLES/gcc-16-time-report.sarif")" '[290389,71814.2,160557,3514504]'
    equal "$(jq -r '.files[].name' report.out)" tiny.cpp
    { echo '[1/2] Building a.o' && cat "$SAMPLES/gcc-12-time-report.txt" &&
        echo 'b.c:1:1: warning: 2' && cat "$SAMPLES/gcc-16-time-report.txt"; } >build.log
    equal "$(query '.events[] | select(.name == "ExecuteCompiler") | [.calls, .total_us]' build.log)" '[2,1340000]'
}

@test "a real ninja log gives the last build, with each step once" {
    need ninja
    cat >build.ninja <<'EOF'
rule make
  command = sleep $time && touch $out
build old: make
  time = 0.05
build a.o: make
  time = 0.6
build b.o b.d: make
  time = 0.2
build app: make a.o b.o
  time = 0
EOF
    ninja -j2 old app
    rm a.o b.o
    ninja -j2 app
    equal "$(query '[.peak_jobs, .files[].name]' .ninja_log)" '[2,"a.o","b.o","app"]'
    job a.json "$(($(date +%s%6N) - 1700000000000000))" 100
    equal "$(query '[.files[].name] | sort' .)" '["a.c","app","b.o"]'
}

@test "a ninja log that was recompacted or shuffled gives the same last build" {
    need ninja
    local steps='[.files[] | [.name, .total_us]] | sort' expected
    { printf 'rule slow\n  command = sleep 0.03 && touch %s\n' "\$out" && printf 'build s%d.o: slow\n' {1..12}; } >build.ninja
    ninja -j2
    expected=$(query "$steps" .ninja_log)
    equal "$(jq length <<<"$expected")" 12
    ninja -t recompact
    equal "$(query "$steps" .ninja_log)" "$expected"
    { head -n 1 .ninja_log && sed 1d .ninja_log | sort -k 2,2nr; } >backwards
    equal "$(query "$steps" backwards)" "$expected"
    awk -F '\t' -v OFS='\t' 'NR > 1 { $3 = 0 } 1' backwards >undated
    equal "$(query "$steps" undated)" "$expected"
    awk -F '\t' -v OFS='\t' 'NR == 4 { $3 = "1500000000000000000" } 1' backwards >one-old-mtime
    equal "$(query "$steps" one-old-mtime)" "$expected"

    rm s{2,5,7,8,11}.o
    sleep 0.2
    ninja -j1
    { head -n 1 .ninja_log && sed 1d .ninja_log | tac | sort -suk 4,4; } >by-name
    equal "$(query '[.files[].name] | sort | join(" ")' by-name)" '"s11.o s2.o s5.o s7.o s8.o"'
}

@test "a merged file has instants for spans of no length, which speedscope would nest wrongly" {
    printf '%s\n' 'Time variable wall GGC' ' phase parsing : 0.20 1k' ' tree PRE : 0.05 1k' ' TOTAL : 0.20 2k' >report.txt
    profctl trace merge report.txt -o merged.json
    equal "$(jq -c '[.traceEvents[] | select(.ph != "M") | [.name, .ph, .dur]]' merged.json)" \
        '[["ExecuteCompiler","X",200000],["phase parsing","X",200000],["tree PRE","i",null]]'
    equal "$(query '.passes | map([.name, .total_us])' merged.json)" '[["tree PRE",50000]]'
}

@test "wall time is called that, and a report says when the jobs were kept waiting" {
    job a.json 0 4000000
    jq '.traceEvents[1].args.cpu_us = 1000000' a.json >busy.json
    jq '.traceEvents[1].args.cpu_us = 3900000' a.json >idle.json
    equal "$(query .cpu_us a.json) $(query .cpu_us busy.json)" "null 1000000"
    run -0 profctl trace report busy.json
    contains "$output" "4.00 s of wall time"
    contains "$output" "CPU time: 1.00 s. The jobs waited for 75%"
    run -0 profctl trace report idle.json
    [[ $output != *waited* ]]
}

@test "merge aligns processes by their clocks, in as many lanes as ran at once" {
    job in/a.json 0 1000
    job in/b.json 400 200
    job in/c.json 600 600
    job in/d.json 1400 100
    profctl trace merge in -o merged.json
    equal "$(jq -c '[.beginningOfTime, (.traceEvents[] | select(.name == "Backend") | [.args.file, .tid, .ts])]' merged.json)" \
        '[1700000000000000,["a.c",1,0],["b.c",2,400],["c.c",2,600],["d.c",2,1400]]'
    equal "$(query '[.wall_us, .busy_us, .peak_jobs, (.parallelism[] | [.jobs, .total_us])]' in)" \
        '[1500,1900,2,[0,200],[1,700],[2,600]]'
    run -0 profctl trace merge in -o short.json --min-duration 300 --json
    equal "$output" '{"spans":4,"too_short":4,"lanes":2}'
    equal "$(jq '[.traceEvents[].dur | values] | min' short.json)" 300
}

@test "a merged file nests strictly, and reports as its inputs do" {
    local sample filter='del(.traces, .wall_us)'
    for sample in "$SAMPLES"/*.{json,txt,sarif,eventlog,dump-timings}; do
        echo "$sample"
        profctl trace merge "$sample" -o merged.json.gz
        equal "$(query "$filter" merged.json.gz)" "$(query "$filter" "$sample")"
    done
    profctl trace merge "$SAMPLES/clang-19.json" -o merged.json
    equal "$(jq '[.traceEvents[] | select(.ph == "X")] as $all | [$all[] as $a | $all[]
        | select($a.ts < .ts and .ts < $a.ts + $a.dur and $a.ts + $a.dur < .ts + .dur)] | length' merged.json)" 0
    contains "$(jq -c '[.traceEvents[] | select(.name == "RunPass").args.function]' merged.json)" \
        '"work(long const*, int)"'
}

@test "a merged file in a folder does not count twice, and a failed merge keeps it" {
    job in/a.json 0 1000
    profctl trace merge in -o in/merged.json
    cp in/merged.json first.json
    profctl trace merge in -o in/merged.json
    equal "$(query .busy_us in)" 1000
    echo '{"traceEvents": [' >cut.json
    run -1 profctl trace merge in cut.json -o in/merged.json
    cmp first.json in/merged.json
    run -1 profctl trace merge in -o /dev/full
    contains "$output" "No space left"
}

@test "version 1 of a merged file opens, and a later version is refused" {
    equal "$(query '[.peak_jobs, (.events[] | select(.name == "Source").total_us)]' "$SAMPLES/version-1.json")" '[2,700]'
    sed 's/"profctlTrace":1/"profctlTrace":2/' "$SAMPLES/version-1.json" >later.json
    run -1 profctl trace report later.json
    contains "$output" "newer profctl"
}

@test "diff lists what became slower, and the threshold sets the exit status" {
    job old/same.json 0 1000
    job old/slower.json 0 600
    job old/gone.json 0 400
    job new/same.json 0 1000
    job new/slower.json 0 1300
    job new/added.json 0 200
    run -0 profctl trace diff old new
    contains "$output" "+25.0%"
    equal "$(grep -o '[a-z]*\.c$' <<<"$output" | xargs)" "slower.c added.c"
    equal "$(profctl trace diff old new --json | jq -c '[.files[] | [.name, .before_us, .after_us]]')" \
        '[["slower.c",600,1300],["added.c",null,200],["gone.c",400,null]]'
    run -0 profctl trace diff old new --threshold 25
    run -1 profctl trace diff old new --threshold 24
    contains "$output" "grew by 25.0%"
    run -0 profctl trace diff new old --threshold 0
    run -2 profctl trace diff old
}

@test "names stay text on a terminal, in CSV and in JSON" {
    local name=$'=1+1,"é\e[31m'
    jq -n --arg name "$name" '[{ph: "X", ts: 1, dur: 2.5, name: $name}]' >odd.json
    equal "$(query '.events[0].name' odd.json | jq -r .)" "$name"
    run -0 profctl trace report odd.json
    contains "$output" '=1+1,"é\x1b[31m'
    run -0 profctl trace report --csv odd.json
    contains "${lines[0]}" section,parent,name,calls,total_us,elapsed_us,self_us,
    equal "${lines[1]}" "events,,\"'=1+1,\"\"é\\x1b[31m\",1,2.5,2.5,2.5,1,2.5,,,,,,"
}
