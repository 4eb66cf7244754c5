#!/usr/bin/env bats
# Recording traces of C and C++ builds.

load common
load trace_record

setup() {
    scratch_setup
    use_fixture c
}

set_level() {
    echo "trace_level = $1" >"$PROFCTL_CONFIG"
}

finds_planted_function() {
    CC=$(compiler_command "$1")
    need "$CC"
    CC=$CC record make -j2
    equal "$(report '.functions[0].name')" planted
    equal "$(report '.files[0].name')" slow.c
    equal "$(report '.files[0] | .cpu_us > 0 and .peak_bytes > 1e6 and .backend_us > 0')" true
    equal "$(count Compile) $(count Link)" "2 1"
    equal "$(echo *)" "Makefile app main.c main.o slow.c slow.o steps.h words.cc"
}

@test "GCC 11: the slow function comes first" { finds_planted_function gcc-11; }
@test "GCC 12: the slow function comes first" { finds_planted_function gcc-12; }
@test "Clang 14: the slow function comes first" { finds_planted_function clang-14; }
@test "Clang 19: the slow function comes first" { finds_planted_function clang-19; }
@test "newest Clang: the slow function comes first" { finds_planted_function clang-newest; }

@test "a GCC that profctl has not met gets its plugin on first use, and again if that is damaged" {
    unset XDG_CACHE_HOME
    finds_planted_function gcc-newest
    plugin=$(find "$HOME" -name 'profctl_*.so')
    echo damaged >"$plugin"
    # shellcheck disable=SC2016
    CC=$CC same_when_traced sh -c '$CC -Wall -g -c main.c'
    equal "$(count ExecuteCompiler)" 1
}

@test "GCC's trace has headers, templates, passes and allocations" {
    set_level fine
    record g++ -O1 -c words.cc
    contains "$(report '.headers[0].name')" /map
    contains "$(report '.templates[].name')" '::operator[](int const&)'
    contains "$(report '.frontend_functions[].name')" 'count(int)'
    contains "$(report '.passes[].name')" expand
    # Parsing the header, not just reading it, is most of the front end's work.
    equal "$(spans '(map(select(.name == "Source") | .args.alloc) | max) >
        (map(select(.name == "Frontend"))[0].args.alloc) / 3')" true
}

@test "tracing changes no byte of an output or of the diagnostics" {
    echo 'int broken(void) { return }' >broken.c
    for cc in gcc-12 clang-14 clang-19; do
        need $cc
        same_when_traced sh -c "$cc -Wall -g -O1 -MD -c main.c -o dotted.c.o
            $cc -g -gsplit-dwarf -frecord-gcc-switches -c main.c
            $cc -g -flto -frandom-seed=1 -c main.c -o lto.o
            $cc -g -flto -frandom-seed=1 lto.o -o lto
            $cc -g main.c -o whole; $cc -S main.c; $cc -Werror -c main.s -o assembled.o
            $cc -c main.c -o /dev/null; $cc -S main.c -o -; $cc -E main.c; $cc -fsyntax-only main.c
            $cc -c broken.c"
        [ "$(count ExecuteCompiler)" -ge 4 ]
    done
}

@test "the plugin copes with precompiled headers, coroutines, OpenMP and broken code" {
    cat >hard.cc <<'EOF'
#include "pre.h"
struct Task { struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
}; };
namespace { template <int N> auto down() { if constexpr (N) return down<N - 1>() + 1; else return 0; } }
void fill(int *sum)
{
    struct Local { int get() { return [](auto x) { return x + down<5>(); }(1); } };
#pragma omp parallel for
    for (int i = 0; i < 9; i++) sum[i] = Local().get();
}
Task run(int *sum) { fill(sum); co_return; }
EOF
    echo '#include <coroutine>' >pre.h
    echo 'struct A { void f() { int x = ; } }; void B::g() { [] { template' >broken.cc
    set_level fine
    for compiler in gcc-11 gcc-newest; do
        cxx="$(compiler_command $compiler c++) -std=c++20 -O1 -g -fopenmp"
        need "${cxx%% *}"
        # A precompiled header is an image of the compiler's memory, and differs from run to run.
        # shellcheck disable=SC2016
        CXX=$cxx same_when_traced sh -c '$CXX -c pre.h; $CXX -H -c hard.cc; $CXX -c broken.cc; rm *.gch'
        contains "$(report '.templates[].name')" 'down<5>'
    done
}

@test "Clang 14 does not write over a JSON file beside the object" {
    need clang-14
    echo '{"mine": true}' >main.json
    same_when_traced clang-14 -c main.c
    equal "$(count Compile)" 1
}

@test "a build's own -ftime-trace and -ftime-report still work" {
    need clang-19
    record clang-19 -ftime-trace -c main.c
    jq -e .traceEvents main.json
    run -0 record gcc -ftime-report -c main.c
    contains "$output" "Time variable"
}

# bats test_tags=sanitize
@test "each source of one call is named" {
    for cc in gcc-12 clang-14 clang-19; do
        need $cc
        record $cc main.c slow.c -o app
        equal "$(spans 'map(select(.name == "ExecuteCompiler")) | sort_by(.ts)[].args.file' | xargs)" \
            "main.c slow.c"
    done
}

@test "code generation in an LTO link is traced" {
    gcc -O1 -flto -fPIC -c slow.c
    record gcc -O1 -flto -shared slow.o -o slow.so
    equal "$(report '.functions[0].name')" planted
    need clang-19 ld.lld-19
    clang-19 -O1 -flto=thin -fPIC -c slow.c
    record clang-19 -flto=thin -fuse-ld=lld -shared slow.o -o slow.so
    equal "$(report '.functions[0].name')" planted
}

@test "lld is traced once, under a driver or by itself" {
    need clang-14 clang-19 ld.lld-14 ld.lld-19
    gcc -c main.c
    for link in {gcc,clang-14,clang-19}" -fuse-ld=lld" ld.lld-{14,19}" -r"; do
        # shellcheck disable=SC2086
        same_when_traced $link main.o -o linked
        equal "$(count Link) $(count ExecuteLinker)" "1 1"
    done
}

@test "opt and llc are traced" {
    need clang-19 opt-19 llc-19
    clang-19 -O1 -Xclang -disable-llvm-passes -S -emit-llvm slow.c
    same_when_traced sh -c 'opt-19 -O1 slow.ll -o slow.bc && llc-19 slow.bc -o slow.s'
    equal "$(report '.functions[0].name')" planted
    equal "$(count Compile)" 2
}

@test "the level chooses between spans and detail" {
    set_level spans
    record gcc -c main.c
    equal "$(spans 'map(.name) | join(" ")')" Compile
    set_level detail
    record gcc -c main.c
    usual=$(spans length)
    profctl trace record --level fine -- gcc -c main.c
    [ "$usual" -gt 1 ]
    [ "$(spans length)" -gt "$usual" ]
}

# fake_gcc SHELL-CASES: a gcc on PATH that is the real one but for these cases of its arguments.
fake_gcc() {
    mkdir "$BATS_TEST_TMPDIR/bin"
    printf '#!/bin/sh\ncase "$*" in\n%s\nesac\nexec %s "$@"\n' "$1" "$(command -v gcc)" \
        >"$BATS_TEST_TMPDIR/bin/gcc"
    chmod +x "$BATS_TEST_TMPDIR/bin/gcc"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

# bats test_tags=sanitize
@test "without plugin headers GCC gives one span, and a time report only on request" {
    fake_gcc '-print-file-name=plugin) echo plugin; exit ;;'
    same_when_traced gcc -Wall -c main.c slow.c
    equal "$(spans 'map(.name) | join(" ")')" Compile
    set_level time-report
    same_when_traced gcc -Wall -c main.c slow.c
    contains "$(cat "$BATS_TEST_TMPDIR/traced.err")" "unused variable"
    equal "$(report ".files[0].backend_us > 0")" true
}

@test "a plugin that does not load is not used" {
    fake_gcc '*-fplugin=*) echo "cannot load plugin" >&2; exit 1 ;;'
    same_when_traced gcc -Wall -c main.c
    equal "$(spans 'map(.name) | join(" ")')" Compile
}

@test "a compile that the plugin crashes is run again without it" {
    # shellcheck disable=SC2016
    fake_gcc '*main.c*-fplugin=*) : >"$PROFCTL_TRACE_PARTS/plugin-crashed"; exit 1 ;;'
    same_when_traced gcc -Wall -c main.c
    [ -s main.o ]
}

use_ccache() {
    export CCACHE_DIR=$BATS_TEST_TMPDIR/ccache
    PATH=/usr/lib/ccache:$PATH
}

@test "trace record looks inside the compiler even when ccache has the object" {
    need ccache
    use_ccache
    gcc -c main.c
    record gcc -c main.c
    equal "$(count ExecuteCompiler)" 1
}

@test "other builds are traced too, and leave ccache working" {
    need ccache
    profctl instrument -- gcc -c main.c
    equal "$(count ExecuteCompiler)" 1
    use_ccache
    profctl instrument -- gcc -c main.c
    profctl instrument -- gcc -c main.c
    equal "$(spans 'map(.name) | join(" ")')" Compile
    equal "$(ccache --print-stats | awk '/_cache_hit/ { n += $2 } END { print n }')" 1
}

@test "a failed build passes its status on and is still traced" {
    run -7 record sh -c 'gcc -c main.c; exit 7'
    equal "$(report '.files[0].name')" main.c
}

# bats test_tags=sanitize
@test "the last few builds are kept, compressed, and can be compared" {
    echo "traces_kept = 2" >"$PROFCTL_CONFIG"
    for build in "gcc -c main.c" "gcc -c main.c" "gcc -c main.c slow.c" true; do
        profctl trace record -- sh -c "$build"
    done
    stored=$(find "$PROFCTL_STORE" -path '*/traces/*' -type f)
    equal "$(wc -l <<<"$stored")" 2
    xargs gzip -t <<<"$stored"
    equal "$(profctl trace report app~1 --json | jq -r '.files[].name')" main.c
    contains "$(profctl trace diff app~1 app)" slow.c
    run -1 profctl trace report app~2
    contains "$output" "only 2 traced builds"
}

@test "a trace stored in format 1 opens" {
    profctl trace report "$FIXTURES/trace-record/stored-v1" --json >report.json
    equal "$(jq -r '.functions[0].name, .files[0].name' report.json | xargs)" "planted slow.c"
}
