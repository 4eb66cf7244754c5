#!/usr/bin/env bats
# Compiles are repeated only when they are provably the same, and only when that can help.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts are quoted, and each test keeps its PATH

load common
load compilers

# variants: width.c, whose header the build is going to regenerate, and a program that prints it.
variants() {
    printf '#include "bits.h"\nint width(void) { return BITS; }\n' >width.c
    printf '#include <stdio.h>\nint width(void);\nint main(void) { printf("%%d\\n", width()); }\n' >main.c
    echo '#define BITS 8' >bits.h
}

BARE_LIBRARY='cc -shared -nostdlib width.o -o libwidth.so && cc main.c ./libwidth.so -o app'

# bats test_tags=families
@test "an object whose header was regenerated gets stub counters, and computes what it did" {
    variants
    profctl instrument -- sh -ec "cc -O2 -fPIC -c width.c; echo '#define BITS 16' >bits.h; $BARE_LIBRARY
        ld -shared width.o -o direct.so && cc main.c ./direct.so -o direct"
    equal "$(./app) $(./direct)" "8 8"
    contains "$(profctl show app --commands)" "width.c cannot be compiled again: its text"
    equal "$(nm -D --format=just-symbols libwidth.so | grep -v __tls_get_addr)" width
}

@test "a repeat has the compile's folder and variables, even under a later command" {
    variants
    mkdir narrow wide && mv bits.h narrow && echo '#define BITS 16' >wide/bits.h
    SECRET=hunter2 profctl instrument -- sh -ec 'cd narrow; CPATH=. cc -fPIC -c ../width.c -o ../width.o'
    CPATH=wide profctl instrument -- sh -ec "$BARE_LIBRARY"
    equal "$(./app)" 8
    run -1 grep -c gcov width.o
    run -1 grep -r hunter2 "$PROFCTL_STORE" "$TMPDIR"
}

@test "an option that a script takes from the environment is not guessed" {
    variants
    echo 'int width(void) { enum { A, B } e; return sizeof e; }' >width.c
    disguised_compiler 'set -- $EXTRA "$@"'
    profctl instrument -- sh -ec "EXTRA=-fshort-enums cc -fPIC -c width.c; $BARE_LIBRARY"
    equal "$(./app)" 1
}

@test "a link that stubs cannot serve fails, and says why" {
    [ "$(uname -m)" = x86_64 ] || skip "the program's system call is for x86-64"
    variants
    echo 'int width(void); void _start(void) { __asm__("syscall" :: "a"(60), "D"(width())); }' >start.c
    local build='cc -c width.c start.c; echo "#define BITS $NEXT" >bits.h; cc -static -nostdlib start.o width.o'
    NEXT=8 profctl instrument -p same -- sh -ec "$build"
    run -8 ./a.out
    rm a.out
    NEXT=16 run -1 profctl instrument -p changed -- sh -ec "$build"
    contains "$output" "profctl-cc: it is linked without the C library's start-up code, and width.c cannot"
    [ ! -e a.out ]
}

@test "an object outside the source root is never replaced" {
    variants
    profctl instrument -- sh -ec 'cc -fPIC -c width.c -o ../width.o; cksum ../width.o >before
        cc -shared -nostdlib ../width.o -o libwidth.so && cc main.c ./libwidth.so -o app'
    equal "$(./app) $(cksum ../width.o)" "8 $(cat before)"
}

@test "an ordinary link error costs at most one compile, whichever linker reports it" {
    local part link
    for part in 1 2 3; do echo "int mistyped(void); int part$part(void) { return mistyped(); }" >"part$part.c"; done
    echo 'int main(void) { return 0; }' >main.c
    disguised_compiler 'case " $* " in *" -c "*) echo "$*" >>compiles ;; esac'
    profctl instrument -- sh -c 'cc -c ./*.c && cp main.o twice.o && cc main.o -o first && cksum ./*.o >before'
    for link in '1 part?.o' '1 -fuse-ld=gold part?.o' '1 -fuse-ld=lld part?.o' '0 twice.o' '0 -lmistyped' '0 absent.o'; do
        : >compiles
        run -1 profctl instrument -- sh -c "cc main.o ${link#? }"
        equal "$(wc -l <compiles) ${link#? }" "$link"
    done
    equal "$(cksum ./*.o)" "$(cat before)"
}

@test "an ordinary link error costs no more where the build has just written an empty file" {
    echo 'int mistyped(void); int main(void) { return mistyped(); }' >main.c
    for part in 1 2 3; do echo "int part$part(int n) { return n; }" >"part$part.c"; done
    disguised_compiler '[ ! -e linking ] || case " $* " in *" -c "*) echo "$*" >>compiles ;; esac'
    run -1 profctl instrument -- sh -ec 'for s in ./*.c; do cc -c "$s"; done; touch linking; cc ./*.o'
    equal "$(wc -l <compiles)" 1
}

@test "a template that the profile inlines away from its only definer is brought back" {
    echo 'template <class T> T mix(T x) { for (T i = 0; i < x % 9; i++) x += i % 3 ? x / 5 : x % 7 ? 2 : x / 11; return x; }
        int hot(int n) { int s = 0; for (int i = 0; i < n; i++) s += mix(i) + mix(s & 1023); return s; }' >definer.cc
    echo 'template <class T> T mix(T); int hot(int); int main() { return hot(99999) == mix(1); }' >user.cc
    disguised_compiler 'case "$*" in *-fprofile-use*) set -- "$@" -finline-limit=9999 ;; *) set -- "$@" -fno-inline ;; esac'
    run -0 profctl auto --train ./a.out -- sh -ec 'cc -O2 -c definer.cc; cc -O2 -c user.cc; cc user.o definer.o'
    ./a.out
    contains "$output" "undefined reference to \`int mix<int>(int)'"
}
