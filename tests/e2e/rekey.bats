#!/usr/bin/env bats
# Profiles that outlive their build: other folders, other releases, changed code.

load common
load compilers

trained_calc() {
    fixture calc
    profctl instrument -- make "$@"
    ./calc 5000
}

# The names of the functions that have counts and got none of them.
unmatched() {
    profctl show app --json | jq -r '[.functions[] | select(.matched == 0) | .name] | sort | join(" ")'
}

comment_every_file() {
    find . \( -name '*.c' -o -name '*.cc' -o -name '*.h' \) -exec sed -i '1i /* A new\n   comment. */' {} +
}

# bats test_tags=compilers
@test "another object folder, and a version in a folder's name, change nothing" {
    fixture calc
    mkdir calc-1.9 one two && mv ./*.[ch] calc-1.9
    local flags='CFLAGS=-O2 -DNDEBUG'
    profctl auto --train 'one/calc 5000' -- make "$flags" S=calc-1.9 O=one
    cp one/calc in-place
    mv calc-1.9 calc-1.10
    profctl optimize -- make "$flags" S="$PWD/calc-1.10" O=two
    equal "$(status_field matched)" 1
    equal "$(machine_code two/calc)" "$(machine_code in-place)"
}

@test "a new version's folder finds the old one's profile, and another folder none" {
    mkdir calc-1.9 calc-2.0 other-1.9
    for dir in *; do (cd "$dir" && fixture calc); done
    (cd calc-1.9 && profctl instrument -- make && ./calc)
    cd other-1.9
    run -3 profctl optimize --force -- make
    cd ../calc-2.0
    run -0 profctl optimize -- make
    contains "$output" "calc-1.9: 100.0% of the profile applied"
}

# bats test_tags=long
@test "Lua, moved, with absolute paths and every line shifted, gets the code of PGO in place" {
    debian_source lua5.4 lua --skip-patches
    rm lua/src/luac.c
    cat >lua/src/Makefile <<'END'
lua: $(patsubst %.c,%.o,$(wildcard $(S)*.c)) ; $(CC) -o $@ $^ -lm
%.o: %.c ; $(CC) -O2 -c -o $@ $<
END
    cp -R lua/src ../elsewhere && cd lua/src
    profctl auto -p lua --train "./lua '$PROJECT/tests/bench/workloads/train.lua'" -- make -s -j2
    cd ../../../elsewhere && comment_every_file
    profctl optimize -p lua -- make -s -j2 S="$PWD/"
    equal "$(status_field matched lua)" 1
    equal "$(machine_code lua)" "$(machine_code ../app/lua/src/lua)"
}

# bats test_tags=compilers
@test "so does a C++ CMake project with a generated source, built outside its tree" {
    need cmake
    fixture shapes
    cp -R . ../elsewhere
    profctl auto --train b/shapes -- sh -c 'cmake -B b && cmake --build b'
    cd ../elsewhere && comment_every_file
    profctl optimize -p app -- sh -c 'cmake -B ../out && cmake --build ../out'
    equal "$(status_field matched)" 1
    equal "$(machine_code ../out/shapes)" "$(machine_code ../app/b/shapes)"
}

@test "a Debian source keeps its profile through Debian's patches" {
    debian_source cjson before --skip-patches
    debian_source cjson after
    run -1 cmp -s before/cJSON.c after/cJSON.c
    cd before
    profctl auto -p app --train ./demo -- cc -O2 cJSON.c test.c -o demo -lm
    cd ../after
    profctl optimize -p app -- cc -O2 cJSON.c test.c -o demo -lm
    jq -en "$(status_field matched) >= 0.9"
    equal "$(./demo) $(outcomes)" "$(../before/demo) optimized"
}

# bats test_tags=compilers
@test "a function with a new branch is named, and its neighbour keeps its counts" {
    trained_calc
    sed -i 's/^    unsigned sum = 0;/&\n    if (divisor == 77)\n        puts("new");/' text.c
    run -0 profctl optimize -- make
    contains "$output" "lost: checksum in text.c"
    contains "$(profctl status)" "lost: checksum in text.c"
    equal "$(unmatched) $(outcomes)" "checksum optimized plain"
    equal "$(status_field state)" stale
    echo 'min_match = 30%' >"$PROFCTL_CONFIG"
    equal "$(status_field state)" optimized
}

# bats test_tags=compilers
@test "the same control flow with other value sites does not crash the compiler" {
    echo 'int f(int x, int y) { return x+y; }' >f.c
    echo 'int f(int, int); int main(int n, char **v) { return f(n, n) != 2; }' >main.c
    profctl instrument -- sh -c 'cc -O2 -c f.c main.c && cc f.o main.o'
    ./a.out
    sed -i 's|x+y|x/y+y/x|' f.c
    profctl optimize -- sh -c 'cc -O2 -c f.c main.c && cc f.o main.o'
    equal "$(outcomes)" "optimized plain"
    ./a.out
}

# bats test_tags=families
@test "a renamed file keeps everything, and a function that moved to another file its counts" {
    trained_calc CFLAGS=-O2
    profctl optimize -- make CFLAGS=-O2
    cp calc before
    mv operations.c renamed.c && sed -i s/operations/renamed/ Makefile
    profctl optimize -- make CFLAGS=-O2
    equal "$(machine_code calc)" "$(machine_code before)"
    sed -n '/^unsigned checksum/,/^}/p' text.c >>main.c
    sed -i '/^unsigned checksum/,/^}/d' text.c
    sed -i 's/^unsigned checksum/__attribute__((noinline)) &/' calc.h
    profctl optimize -- make CFLAGS=-O2
    equal "$(function_field matched checksum) $(function_field matched classify)" "1 1"
}

# bats test_tags=families
@test "what only a source's self-test had is not lost, in this release or the next" {
    cat >sum.c <<'C'
__attribute__((noinline)) int step(int x) { return x % 3 ? x + 1 : x / 2; }
#ifdef SELF_TEST
__attribute__((noinline)) int check(int x) { return x % 7 ? x : 0; }
#else
#define check(x) 0
#endif
int main(void) { int n = 0; for (int i = 0; i < 9999; i++) n |= step(i) | check(i); return !n; }
C
    local build='mkdir -p o && cc -O2 -c sum.c -o o/sum.o && cc o/sum.o -o sum'
    run -0 profctl auto --train 'mkdir t && cc -O2 -DSELF_TEST -c sum.c -o t/sum.o &&
        cc t/sum.o -o t/sum && t/sum && ./sum' -- sh -c "$build"
    equal "$(status_field matched)" 1
    echo 'int added(void) { return 1; }' >>sum.c
    profctl optimize -- sh -c "$build"
    equal "$(status_field matched)" 1
    sed -i s/step/stride/g sum.c
    run -0 profctl optimize -- sh -c "$build"
    equal "$(grep -o 'lost: [a-z]*' <<<"$output")" "lost: step"
}

two_sources_share_an_inline_function() {
    echo 'inline __attribute__((noinline)) int shared(int x) { return x % 100 ? x + 1 : x / 7; }' >shared.h
    printf '#include "shared.h"\nint rare(int x) { return shared(x); }\n' >b.cc
    printf '#include "shared.h"\nint rare(int);\nint main(int n, char **) {
        for (int i = 0; i < 99999; i++) n += shared(i) & 1; return n < 0 ? rare(n) : 0; }\n' >a.cc
}

# bats test_tags=compilers
@test "an inline function has its counts whichever copy the linker keeps" {
    two_sources_share_an_inline_function
    profctl instrument -- sh -c 'c++ -O2 -c a.cc b.cc && c++ a.o b.o'
    ./a.out
    profctl optimize -- sh -c 'c++ -O2 -c a.cc b.cc && c++ b.o a.o'
    contains "$(readelf -SW b.o)" .text.hot._Z6sharedi
    equal "$(status_field matched)" 1
}

@test "under Clang's LTO, every copy of an inline function gets the counts" {
    use_compiler clang-19
    need llvm-dis-19
    two_sources_share_an_inline_function
    profctl auto --train ./a.out -- sh -ec 'c++ -O2 -flto=thin -c a.cc
        c++ -O2 -flto=thin -c b.cc
        c++ -flto=thin b.o a.o'
    llvm-dis-19 <a.o | grep '^define.*@_Z6sharedi.* !prof '
    llvm-dis-19 <b.o | grep '^define.*@_Z6sharedi.* !prof '
}

@test "GCC's LTO adds up the copies of an inline function, so only one gets the counts" {
    ! is_clang || skip "Clang gives every copy the same counts"
    two_sources_share_an_inline_function
    sed s/rare/rarer/ b.cc >c.cc
    local compile='c++ -O2 -flto -c a.cc && c++ -O2 -flto -c b.cc && c++ -O2 -flto -c c.cc'
    profctl instrument -- sh -c "$compile && c++ -flto a.o b.o c.o"
    ./a.out
    profctl optimize -- sh -c "$compile && c++ -flto b.o c.o a.o -Wl,-Map=map"
    grep -q '\.text\.hot .*ltrans' map
    equal "$(outcomes) $(status_field matched)" "optimized plain 1"
}

@test "a function whose graph was only renumbered keeps its counts" {
    cat >a.c <<'END'
volatile int sink;
__attribute__((noinline)) void route(int x) {
    if (x % 10) goto often;
    goto seldom;
seldom: sink = 1; if (sink > 5) sink = 7; return;
often: sink = 2; while (sink < 4) sink++; return;
}
int main(void) { for (int i = 0; i < 1000; i++) route(i); return 0; }
END
    profctl instrument -- cc -O2 a.c
    ./a.out
    cc -O2 -ftest-coverage -c a.c && gcov-dump a.gcno | grep route >before
    sed -i '/^seldom/{h;d}; /^often/G' a.c
    cc -O2 -ftest-coverage -c a.c
    [ "$(grep -o 'cfg_checksum=[^,]*' before)" != "$(gcov-dump a.gcno | grep route | grep -o 'cfg_checksum=[^,]*')" ]
    profctl optimize -- cc -O2 -fdump-tree-optimized=dump a.c
    equal "$(status_field matched)" 1
    contains "$(grep -B1 'sink ={v} 2' dump)" "[count: 900]"
    contains "$(grep -B1 'sink ={v} 1;' dump)" "[count: 100]"
}

# bats test_tags=compilers
@test "rare code is not taken for dead, nor do counts past 2^32 upset what is hot" {
    cat >a.c <<'END'
#include <stdlib.h>
volatile long sink;
__attribute__((noinline)) void hot(long i) { sink = i; }
__attribute__((noinline)) void barely(void) { sink = 2; }
__attribute__((noinline)) void rare(void) { sink = 3; }
int main(int n, char **v) {
    for (long i = atol(v[1]); i > 0; i--) hot(i);
    for (int i = 0; i < 3; i++) barely();
    if (n > 2) rare();
    return 0;
}
END
    profctl instrument -- sh -c 'cc -O2 -c a.c && cc a.o'
    # Counting to 2^32 would take minutes, so one long run is weighed instead.
    PROFCTL_STORE=$PWD/long ./a.out 1000000
    profctl export app --store long -o long.bundle
    profctl import long.bundle --weight 4295
    ./a.out 1 rare
    for _ in $(seq 999); do ./a.out 1; done
    [ "$(max_count hot)" -gt $((1 << 32)) ]
    profctl optimize -- cc -O2 -ffunction-sections -c a.c
    local sections
    sections=$(readelf -SW a.o)
    contains "$sections" .text.hot.hot
    [[ $sections != *.text.hot.barely* && $sections != *.text.hot.rare* ]]
    # Clang calls code cold by its share of all counts, with no notion of runs.
    is_clang || [[ $sections != *.text.unlikely.rare* ]]
}

# random_program SEED EDITS: 24 functions in three files; the first EDITS picks are edited.
random_program() {
    awk -v seed="$1" -v edits="$2" 'BEGIN {
        srand(seed)
        split("x += y / (x % 5 + 1);|if (x % 3) x ^= y;|for (unsigned i = 0; i < y % 4; i++) x += i;|" \
            "x = x % (y % 7 + 2) + y;|switch (y % 4) { case 0: x += 9; break; case 1: x = ~x; }|" \
            "x = (x & 1 ? up : down)(x);", statements, "|")
        for (f = 0; f < 24; f++)
            for (s = 0; s < 3; s++)
                body[f] = body[f] "    " statements[int(rand() * 6) + 1] "\n"
        printf "" >"edited"
        for (e = 0; e < edits; e++) {
            f = int(rand() * 24); kind = int(rand() * 5)
            if (kind == 0) body[f] = body[f] "    if (y == 4000000007u) abort();\n"
            if (kind == 1) body[f] = body[f] "    sink = x / (y | 1) + y % (x | 1);\n"
            if (kind == 2) before[f] = before[f] "\n\n/* Shifted. */\n"
            if (kind == 3) before[f] = before[f] "int added" e "(int x) { return x ? x / sink : 1; }\n"
            if (kind == 4) home[f] = f % 3 + 1
            if (kind < 2) print "f" f >"edited"
        }
        for (p = 0; p < 3; p++)
            print "#include <stdlib.h>\nextern volatile unsigned sink;\nunsigned up(unsigned), down(unsigned);" >("p" p ".c")
        for (f = 0; f < 24; f++) {
            printf "%sunsigned f%d(unsigned x, unsigned y)\n{\n%s    return x;\n}\n", before[f], f, body[f] >("p" (f in home ? home[f] : f) % 3 ".c")
            declared = declared "unsigned f" f "(unsigned, unsigned);\n"; calls = calls "x = f" f "(x, i); "
        }
        print "#include <stdio.h>\nvolatile unsigned sink;\n" declared >"main.c"
        print "unsigned up(unsigned x) { return x + 3; }\nunsigned down(unsigned x) { return x - 1; }" >"main.c"
        print "int main(void) { unsigned x = 1; for (unsigned i = 0; i < 500; i++) { " calls "} printf(\"%u\\n\", x); }" >"main.c"
    }'
}

# The functions to which GCC gave counts, by its own dumps.
counted_by_compiler() {
    awk '/^;; Function/ { name = $3 } /\[count: [1-9]/ && name ~ /^f[0-9]/ { print name }' p?.c.*.optimized | sort -u
}

# bats test_tags=compilers
@test "random edits break no build, change no result and cost no unedited function its counts" {
    local seed expected name dump=-fdump-tree-optimized
    if is_clang; then dump=; fi
    for seed in 1 2 3; do
        rm -f ./*
        random_program "$seed" 0
        export PROFCTL_STORE=$BATS_TEST_TMPDIR/store$seed
        profctl instrument -- sh -c 'cc -O2 -c ./*.c && cc ./*.o'
        expected=$(./a.out)
        random_program "$seed" 8
        profctl optimize -- sh -c "cc -O2 $dump -c ./*.c && cc ./*.o"
        equal "$(./a.out) $(outcomes)" "$expected optimized plain"
        for name in $(unmatched); do grep -qx "$name" edited; done
        is_clang || equal "$(profctl show app --json |
            jq -r '.functions[] | select(.matched > 0 and (.name | test("^f[0-9]"))) | .name' | sort)" "$(counted_by_compiler)"
    done
}
