#!/usr/bin/env bats
# The runtime in programs that use musl, whose functions call each other in ways that glibc's do not.

load common
load compilers
load runtime

@test "a musl program, static or not, ends as the plain one does and counts each call once" {
    need musl-gcc
    for flags in -static '-static -std=c11' ''; do
        instrumented "musl-gcc -O2 $flags -o endings endings.c work.c"
        count_from_here
        for scene in return:20 _exit:20 _Exit:20 quick_exit:20 destructor:28 failed-exec:20 fork:21 \
            vfork:20 child-_exit:21 parent-_exit:20 daemon:20 system:20 execl:10 execlp:10 \
            execle:10 execv:10 execvp:10 execve:10 execvpe:10 fexecve:10; do
            # The pipe stays open until a daemon has ended too.
            ./endings "${scene%:*}" | cat
            equal "$flags $scene ${PIPESTATUS[0]}" "$flags $scene 0"
            calls_grew_by "${scene#*:}" "$flags $scene"
        done
    done
}

# bats test_tags=musl
@test "a library exports nothing more, and counts in a host that filters its system calls" {
    cc -O2 -fPIC -shared -o plain.so work.c divide.c
    instrumented 'cc -O2 -fPIC -shared -o libwork.so work.c divide.c'
    equal "$(nm -Dj --defined-only libwork.so)" "$(nm -Dj --defined-only plain.so)"
    cc -O2 -o host host.c
    run -7 ./host late-filter
    calls_grew_by 20
}
