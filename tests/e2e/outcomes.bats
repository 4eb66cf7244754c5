#!/usr/bin/env bats
# "Instrumented" and "optimized" are said of a call only if its outputs bear that out.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts are quoted, and each test keeps its PATH

load common
load compilers

# Only a value profile can tell the compiler that the divisor is 997, and only if `hot` is found.
hot_sources() {
    echo 'volatile int v; static __attribute__((noinline)) int hot(int n, int d) {
        if (n % d) return n; for (int i = 0; i < n % 50; i++) v += i; return v; }
        int work(int n, int d) { return hot(n, d) + 1; }' >hot.c
    echo 'volatile int base = 99; int work(int, int);
        int main(void) { int s = 0; for (int i = 0; i < 99999; i++) s += work(i, 10 * base + 7); return s == 1; }' >main.c
}

# bats test_tags=families
@test "with every form of -save-temps the code is what it is without" {
    hot_sources
    mkdir obj dumps
    local option forms=(-pipe -save-temps -save-temps=cwd -save-temps=obj --save-temps) codes=() n=0
    is_clang || forms+=('-dumpdir dumps/ -save-temps=cwd' '-save-temps=cwd -dumpdir dumps/')
    for option in "${forms[@]}"; do
        profctl auto -p "p$((++n))" --train obj/app -- sh -ec "cc -O2 $option -c hot.c -o obj/hot.o
            cc -O2 $option main.c obj/hot.o -o obj/app"
        equal "$option: $(status_field matched "p$n") $(outcomes "p$n")" "$option: 1 optimized"
        codes+=("$(machine_code obj/app)")
        equal "$option: ${codes[-1]}" "$option: ${codes[0]}"
    done
}

@test "a compiler that looks for its profile elsewhere is not said to have used it" {
    hot_sources
    disguised_compiler 'case "$*" in *"-c hot.c"*-fprofile-use*) set -- "$@" -dumpbase other ;; esac'
    touch -a -d @0 hot.c && cat hot.c >/dev/null
    [ "$(stat -c %X hot.c)" != 0 ] || skip "this file system keeps no access times"
    run -0 profctl auto --train ./a.out -- sh -c 'cc -O2 -c hot.c && cc -O2 main.c hot.o'
    contains "$output" "the compiler did not read the profile in hot.gcda"
    contains "$(status_field 'lost[].name')" work
}

@test "a compiler that adds no counters is not said to have" {
    hot_sources
    disguised_compiler 'case "$*" in *"-c hot.c"*-fprofile-generate*) set -- "$@" -fno-profile-arcs -fno-profile-values ;; esac'
    run -0 profctl instrument -- sh -c 'cc -O2 -c hot.c && cc -O2 main.c hot.o'
    contains "$output" "the compiler ignored -fprofile-generate"
}

@test "LTO keeps its value profile however the link strips" {
    hot_sources
    local strip n=0
    for strip in -Wl,-O1,-s '-Xlinker --strip-all' -Wl,-x '-fuse-ld=gold -s'; do
        profctl instrument -p "p$((++n))" -- cc -O2 -flto -c hot.c main.c
        profctl instrument -p "p$n" -- sh -c "cc -O2 $strip hot.o main.o"
        ./a.out
        profctl optimize -p "p$n" -- sh -c "cc -O2 -flto -c hot.c main.c && cc -O2 -flto $strip hot.o main.o"
        objdump -d a.out | grep -qE '[$#]0x3e5\b'
    done
    echo -s >hidden
    profctl instrument -- cc -O2 -flto -Wl,@hidden hot.c main.c
    contains "$(profctl show app --commands)" "a.out will give edge counts only"
}

@test "a source whose record the store cannot take is compiled plainly, and named" {
    hot_sources
    run -0 profctl instrument -- sh -ec 'cc -O2 -c main.c; units=$PROFCTL_STORE/packages/app/units
        mv $units $units.away; ln -s /dev/full $units; cc -O2 -c hot.c
        rm $units; mv $units.away $units; cc main.o hot.o'
    contains "$output" "1 of 2 compiles went without"
    ./a.out
    equal "$(max_count main):$(max_count work)" 99999:
}

@test "a build outlives the loss of the cache folder" {
    hot_sources
    export XDG_CACHE_HOME=$HOME/cache PROFCTL_CATCH=no
    profctl instrument -- sh -ec 'env cc -O2 -c main.c; rm -r $XDG_CACHE_HOME; env cc -O2 -c hot.c; env cc main.o hot.o'
    ./a.out
    equal "$(max_count work)" 99999
}
