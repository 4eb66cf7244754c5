#!/usr/bin/env bats
# trace report against an independent calculation, on traces that Clang writes now.

load common

SAMPLES=$FIXTURES/trace-formats

independently() {
    jq -cS -L "$SAMPLES" "include \"totals\"; $1" containers.json
}

# check_totals COMPILER
check_totals() {
    need "$1"
    "$1" -O2 -c -ftime-trace -ftime-trace-granularity=50 "$SAMPLES/containers.cpp"
    profctl trace report --json containers.json >report.out
    [ "$(jq .spans report.out)" -gt 500 ]
    equal "$(jq -cS '.events | map({name, calls, total_us}) | sort_by(.name)' report.out)" \
        "$(independently totals)"
    equal "$(jq '[.. | .self_us? | values] | min >= 0' report.out)" true
    equal "$(jq '[.events[].self_us] | add' report.out)" \
        "$(independently 'spans[] | select(.name == "ExecuteCompiler").dur')"
}

@test "Clang 14: calls, totals and self times agree exactly" {
    check_totals clang++-14
    equal "$(jq -cS '.events | map({(.name): .self_us}) | add' report.out)" \
        "$(independently self_times)"
}

@test "Clang 19: calls and totals agree exactly, though its spans overlap" {
    check_totals clang++-19
    profctl trace merge containers.json -o merged.json
    [ "$(jq '[.traceEvents[] | select(.args.full_us)] | length' merged.json)" -gt 0 ]
}

@test "the report does not depend on the number of cores" {
    for copy in $(seq 40); do
        cp "$SAMPLES/clang-19.json" "$copy-a.json"
        cp "$SAMPLES/julia-1.10.json" "$copy-b.json"
    done
    local first_core
    first_core=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
    equal "$(profctl trace report --json . | cksum)" \
        "$(taskset -c "$first_core" profctl trace report --json . | cksum)"
}
