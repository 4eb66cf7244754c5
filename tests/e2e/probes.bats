#!/usr/bin/env bats
# A build system's tests of the compiler, and real work that looks like them.
# shellcheck disable=SC2016 # scripts are quoted

load common
load compilers

parts() {
    echo 'int triple(int x) { return x > 1 ? x * 3 : 0; }' >"$1.c"
    echo 'int triple(int); int main(int n, char **v) { return triple(n); }' >main.c
    touch -d yesterday ./*.c
}

@test "a real source with a probe's name is profiled" {
    local name
    for name in conftest sanitycheck; do
        parts "$name"
        profctl auto -p "$name" --train ./have_fun -- sh -c "cc -O2 -c main.c && cc -O2 -c $name.c && cc main.o $name.o -o have_fun"
        equal "$(max_count triple "$name") $(status_field matched "$name")" "1 1"
    done
}

# bats test_tags=families
@test "a link of instrumented objects gets the runtime, wherever its source and output are" {
    parts triple
    profctl instrument -- bash -ec 'cc -fPIC -c triple.c main.c; ar rc libtriple.a triple.o
        cat main.c | cc -x c - -x none triple.o -o piped
        cc -x c <(cat main.c) -x none triple.o -o substituted
        cc main.o triple.o -o /dev/null
        echo "INPUT(triple.o)" >inputs.ld; cat main.c | cc -x c - -x none inputs.ld -o /dev/null
        cp main.c conftest.c; LIBRARY_PATH=. cc -fPIC -shared conftest.c -ltriple -o conftest.so'
    ./piped
    ./substituted
    equal "$(max_count triple) $(status_field 'binaries | length')" "2 2"
    run -1 grep -E 'gcov|__pf|__llvm' <(nm -D -u conftest.so)
}

@test "programs that the build writes to test the compiler get no counters, and are not listed" {
    parts triple
    profctl instrument -- sh -ec 'mkdir objs
        probe() { echo "int main(void) { return 0; }" >$1.c; cc $1.c -o $1; ./$1; cp $1 $1.kept; rm $1 $1.c; }
        probe objs/autotest; probe ztest123; probe test-flag
        probe anything 2>/dev/null; probe else 2>>configure.log
        cc main.c triple.c -o app'
    local kept
    for kept in objs/autotest ztest123 test-flag anything else; do
        run -1 is_instrumented "$kept.kept"
    done
    equal "$(status_field 'binaries[].path')" "$PWD/app"
}

@test "a program that the build generates is real work" {
    profctl auto --train ./app -- sh -c 'echo "int main(int n, char **v) { return n > 1; }" >made.c && cc made.c -o app'
    equal "$(max_count main)" 1
}
