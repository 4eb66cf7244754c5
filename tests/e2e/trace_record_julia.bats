#!/usr/bin/env bats
# Recording traces of Julia's type inference.

load common
load trace_record

use_julia() {
    PATH=$PROFCTL_TOOLS/julia-$1/bin:$PATH
    need "$PROFCTL_TOOLS/julia-$1/bin/julia"
    cp "$FIXTURES/trace-record/planted.jl" .
}

# is_inside INNER OUTER: whether the inference of one function lies within that of another.
is_inside() {
    spans "map(select(.args.function == \"$1\"))[0] as \$inner
        | any(.args.function == \"$2\" and .ts <= \$inner.ts and
              .ts + .dur + 0.001 >= \$inner.ts + \$inner.dur)"
}

finds_planted_method() {
    run -2 --separate-stderr record julia planted.jl one --two
    equal "$output" "$(julia planted.jl one --two)"
    equal "$(report '.functions[0].name')" "Main.Demo.planted(::Int64)"
    equal "$(is_inside planted top) $(is_inside leaf planted) $(is_inside top planted)" \
        "true true false"
    equal "$(echo *)" planted.jl
}

@test "Julia 1.10: the slow method comes first, nested under its caller" {
    use_julia 1.10
    finds_planted_method
    equal "$(spans 'any(.args.approximate)')" false
}

@test "Julia 1.12: the same, with figures marked as approximate" {
    use_julia 1.12
    finds_planted_method
    contains "$(profctl trace report app)" pproximate
}

@test "Julia may be named by its path, and its program sees nothing of the tracer" {
    use_julia 1.12
    record "$PROFCTL_TOOLS/julia-1.12/bin/julia" planted.jl
    equal "$(report '.functions[0].name')" "Main.Demo.planted(::Int64)"
    same_when_traced julia -e 'var"odd\"\name"(x) = x; var"odd\"\name"(1)
        println(names(Main; all = true))'
    contains "$(report '.functions[].name')" 'odd"\name'
}

@test "Julia 1.10 with threads, which its timers cannot follow, gets one span" {
    use_julia 1.10
    record julia --threads 2 planted.jl
    equal "$(spans 'map(.name) | join(" ")')" Compile
}

@test "compiles that a Julia script starts are part of the build" {
    use_julia 1.12
    use_fixture c
    # shellcheck disable=SC2016
    record julia -e 'run(`gcc -c main.c`)'
    contains "$(report '.files[].name')" main.c
}
