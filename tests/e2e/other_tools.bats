#!/usr/bin/env bats
# Tools that watch, cache or load what compilers make.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts are quoted, and each test keeps its PATH

load common
load compilers

program() {
    echo '#define LIMIT 5' >limit.h
    printf '#include "limit.h"\nint main(int n, char **v) { return n > LIMIT; }\n' >main.c
}

@test "Bear records the build's own commands and no others, from outside or inside" {
    need bear
    program
    local build='cc -O2 -c main.c -o main.o && cc main.o -o app'
    bear --output plain.json -- sh -c "$build" && rm main.o app
    XDG_CACHE_HOME=$HOME/cache bear --output outside.json -- profctl instrument -- sh -c "$build"
    is_instrumented app
    cmp plain.json outside.json
    ./app
    profctl optimize -- bear --output inside.json -- sh -c "$build"
    equal "$(status_field matched)" 1
    cmp plain.json inside.json
}

@test "dependency files named in the environment are the plain build's" {
    program
    local variable mode build
    for variable in DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES; do
        build="export $variable='rules main.o'; cc -O2 -c main.c && cc main.o -o app"
        sh -c "$build" && mv rules plain && rm main.o app
        for mode in instrument optimize 'trace record'; do
            # shellcheck disable=SC2086
            profctl $mode -p "$variable" -- sh -c "$build"
            ./app
            cmp plain rules
            rm rules
        done
        rm main.o app
    done
}

@test "long options mean what the short ones do" {
    program
    sed -i 1d main.c
    mkdir out
    profctl auto --train ./app -- sh -ec 'cc --optimize=2 --std c11 --include limit.h --define-macro X=1 \
        --include-directory . --write-dependencies --compile --language c main.c --output out/main.o
        cc out/main.o --library-directory . --for-linker --as-needed --output app'
    equal "$(status_field matched) $(max_count main) $(echo ./*.d out/*)" "1 1 ./*.d out/main.d out/main.o"
}

@test "CMake's flags for C++20 modules cost only the sources that use modules" {
    export PATH=$PROFCTL_TOOLS/cmake-newest/bin:$PATH
    need "$PROFCTL_TOOLS/cmake-newest/bin/cmake"
    use_compiler gcc-newest
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.28)
project(app CXX)
set(CMAKE_CXX_STANDARD 20)
add_executable(app main.cc user.cc)
target_sources(app PRIVATE FILE_SET CXX_MODULES FILES part.cc)
END
    printf 'export module part;\nexport int part() { return 0; }\n' >part.cc
    printf 'import part;\nint user() { return part(); }\n' >user.cc
    printf 'int user();\nint main() { int module = 0,\nimport = user(); return module + import; }\n' >main.cc
    cmake -G Ninja -B b -DCMAKE_CXX_COMPILER="$(compiler_command gcc-newest c++)" >/dev/null
    run -0 profctl auto --train b/app -- ninja -C b
    contains "$output" "2 of 3 compiles went without"
    contains "$output" "it uses modules"
    equal "$(max_count main) $(status_field matched)" "1 1"
}

@test "Go's cache gets no counters" {
    need go
    export GOCACHE=$BATS_TEST_TMPDIR/go GOPROXY=off GOTOOLCHAIN=local GOENV=off CGO_ENABLED=1
    printf 'module app\ngo 1.16\n' >go.mod
    printf 'package main\n\n// static int seven(void) { return 7; }\nimport "C"\n\nfunc main() { println(C.seven()) }\n' >main.go
    profctl instrument -- go build -o app .
    equal "$(./app 2>&1)" 7
    run -1 grep -rlE '__gcov|profctl' "$GOCACHE" app
    contains "$(profctl show app --commands)" "Go"
}

@test "kernel code gets no counters, on any processor" {
    program
    echo 'int (*hook)(void); int init_module(void) { return hook(); }' >module.c
    profctl instrument -- sh -ec 'cc main.c; cc -nostdinc -D__KERNEL__ -c module.c; cc -D __KERNEL__ -c module.c -o other.o'
    equal "$(nm -u module.o other.o | grep -c gcov)" 0
}

# bats test_tags=families
@test "mold links programs that count, with and without LTO" {
    need ld.mold
    [ -z "$(lto_linker)" ] || skip "this compiler has no plugin for mold"
    program
    local lto n=0
    for lto in -fno-lto -flto; do
        profctl auto -p "p$((++n))" --train ./app -- sh -ec "cc -O2 $lto -c main.c; cc -O2 $lto -fuse-ld=mold main.o -o app"
        equal "$lto $(max_count main "p$n") $(status_field matched "p$n")" "$lto 1 1"
    done
}
