#!/usr/bin/env bats
# Every call is counted once, however the program ends and however it was linked.

load common
load compilers
load runtime

# scenes SCENE:CALLS...: each is one run of ./endings.
scenes() {
    local scene
    for scene; do
        # The pipe stays open until a daemon has ended too.
        ./endings "${scene%:*}" | cat
        equal "${PIPESTATUS[0]}" 0
        calls_grew_by "${scene#*:}" "$scene"
    done
}

FORKS=(fork:21 vfork:20 child-_exit:21 parent-_exit:20 daemon:20 system:20)
ENDINGS=(return:20 _exit:20 _Exit:20 quick_exit:20 destructor:28 failed-exec:20)
EXECS=(execl:10 execlp:10 execle:10 execv:10 execvp:10 execve:10 execvpe:10 fexecve:10)

# bats test_tags=compilers,sanitize,musl
@test "each call counts once across fork, vfork, daemon, exec and _exit" {
    build endings
    scenes "${FORKS[@]}" "${ENDINGS[@]}" "${EXECS[@]}"
    equal "$(runs)" 20
    equal "$(run_files | wc -l)" 1
    equal "$(find "$BATS_TEST_TMPDIR" -name '*.gcda' -o -name '*.profraw')" ''
}

@test "the same holds with -std=c11, where the compiler does not know fork and exec" {
    build endings -std=c11
    scenes "${FORKS[@]}" "${EXECS[@]}"
    export WORD=inherited
    equal "$(./endings execl; ./endings execlp)" $'argument inherited\nargument inherited'
    equal "$(./endings execle)" 'argument given'
    run -0 ./endings failed-exec
    equal "$output" 'execv: Not a directory'
}

# bats test_tags=compilers,musl
@test "LTO, -static and --gc-sections lose nothing" {
    for flags in -flto -static '-ffunction-sections -fdata-sections -Wl,--gc-sections -s'; do
        # Clang's LTO needs its own linker.
        [[ $flags != -flto || $TEST_COMPILER != clang* ]] || flags+=' -fuse-ld=lld'
        build endings "$flags"
        count_from_here
        scenes child-_exit:21 execvpe:10 destructor:28
    done
}

@test "gold, mold and lld link it too" {
    need ld.gold ld.mold ld.lld
    for flags in -fuse-ld={gold,mold} '-fuse-ld=gold -flto' '-fuse-ld=lld -Wl,--gc-sections'; do
        build endings "$flags"
        count_from_here
        scenes child-_exit:21 execl:10 destructor:28
    done
}

@test "a binary that mold links is listed, and flushed" {
    need ld.mold
    build server -pthread -fuse-ld=mold
    equal "$(status_field 'binaries | length')" 1
    coproc ./server 3>&-
    end_with_the_test
    echo 5 >&"${COPROC[1]}"
    read -r -u "${COPROC[0]}"
    profctl flush app
    equal "$(calls)" 5
}

@test "a run of a binary with both GCC's and Clang's counters is one run" {
    need gcc-12 clang-19
    instrumented 'gcc-12 -O2 -c endings.c && clang-19 -O2 -c work.c && gcc-12 -o endings endings.o work.o'
    ./endings
    equal "$(run_files | wc -l):$(runs):$(calls)" 2:1:20
}

@test "an emulated vfork, which copies the counters, counts nothing twice" {
    need valgrind
    build endings
    valgrind -q --tool=none ./endings vfork
    equal "$(calls)" 20
}

@test "a 32-bit program counts alike" {
    need i686-linux-gnu-gcc
    instrumented 'i686-linux-gnu-gcc -O2 -static -o endings endings.c work.c'
    scenes "${FORKS[@]}" execl:10 destructor:28
}

# bats test_tags=families
@test "a library is saved when it is unloaded, and when its host calls _exit or exec" {
    echo '{ global: plugin_run; local: *; };' >exports
    instrumented 'cc -O2 -fPIC -shared -Wl,--version-script=exports -o plugin.so plugin.c work.c
        cc -O2 -o endings endings.c work.c -ldl'
    scenes plugin:3320 plugin-_exit:110 plugin-exec:110
    equal "$(run_files | wc -l)" 2

    cc -O2 -o endings endings.c work.c -ldl
    scenes plugin:3300
}

# bats test_tags=compilers
@test "C++ static destructors and unwinding are counted" {
    instrumented 'cc -O2 -c work.c && c++ -O2 -o statics statics.cc work.o'
    ./statics
    equal "$(calls)" 1111
}

# bats test_tags=families
@test "a library exports what the plain one does, and can later be replaced by it" {
    exports() { nm -D --defined-only --format=just-symbols "$1"; }
    cc -O2 -fPIC -shared -o plain.so plugin.c work.c
    instrumented 'cc -O2 -fPIC -shared -o libwork.so plugin.c work.c
        cc -O2 -o server server.c ./libwork.so -pthread'
    equal "$(exports libwork.so)" "$(exports plain.so)"
    equal "$(readelf -d libwork.so | grep -o '\[.*\]' | grep -v -e 'libc\.so' -e ld-linux -e /)" ''
    mv plain.so libwork.so
    equal "$(echo 1 | ./server)" ok
}

@test "another package's static library counts for that package" {
    profctl instrument -p library -- sh -ec 'cc -O2 -c work.c && ar rc libwork.a work.o'
    instrumented 'cc -O2 -o endings endings.c libwork.a'
    ./endings child-_exit
    equal "$(max_count work library):$(max_count work app)" 21:
    equal "$(runs)" 1
    equal "$(run_files | wc -l)" 2
}

# bats test_tags=musl
@test "a link of plain objects stays plain" {
    cc -O2 -c endings.c work.c
    instrumented 'cc -o dynamic endings.o work.o && cc -static -o static endings.o work.o' || true
    for program in dynamic static; do
        "./$program" _exit
        run ! is_instrumented $program
    done
    equal "$(run_files)" ''
}

@test "the package's own coverage files still appear beside our counts" {
    instrumented 'cc -O2 -c work.c && cc --coverage -c endings.c
        cc --coverage -o endings endings.o work.o'
    run -0 ./endings
    equal "$output" ''
    equal "$(calls)" 20
    equal "$(echo ./*.gcda)" ./endings.gcda
}

@test "a program's own --wrap of a call that the runtime wraps still works" {
    echo 'void __real__exit(int); void __wrap__exit(int status) { __real__exit(status + 9); }' >own.c
    instrumented 'cc -O2 -o endings endings.c work.c own.c -Wl,--wrap=_exit'
    run -9 ./endings _exit
}

# bats test_tags=compilers,musl
@test "threads are counted exactly with atomic counters, while another forks" {
    printf 'counters = atomic\n' >"$PROFCTL_CONFIG"
    build threads -pthread
    ./threads 50
    equal "$(calls)" 8000050
}

# bats test_tags=compilers,musl
@test "a profile of racing threads still builds" {
    printf 'counters = single\n' >"$PROFCTL_CONFIG"
    build threads -pthread
    ./threads
    profctl optimize -p app -- sh -ec 'cc -O2 -c threads.c work.c -pthread -Werror
        cc -o threads threads.o work.o -pthread'
    ./threads
    run ! is_instrumented threads
    equal "$(status_field matched)" 1
}
