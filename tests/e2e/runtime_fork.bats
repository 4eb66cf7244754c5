#!/usr/bin/env bats
# A fork saves the binaries that have counted something, and no others.

load common
load compilers
load runtime

# mappings FORKS: how often a run with ten libraries maps memory.
mappings() {
    strace -f -o log -e trace=mmap ./forker . 10 "$1" >/dev/null
    grep -c mmap log
}

# bats test_tags=families
@test "idle libraries are not saved again at each fork, and a busy one is" {
    need strace
    cc -O2 -o forker forker.c -ldl
    # shellcheck disable=SC2016
    instrumented 'cc -O2 -fPIC -c work.c; for i in $(seq 0 9); do cc -shared -o $i.so work.o; done'
    few=$(mappings 1)
    calls_grew_by 11
    many=$(mappings 11)
    calls_grew_by 21
    # Ten more forks, in each of which fewer mappings are made than there are libraries.
    [ $((many - few)) -lt 100 ]
}
