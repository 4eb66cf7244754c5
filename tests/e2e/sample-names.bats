#!/usr/bin/env bats
# Samples are given the right functions, lines and callers.
# shellcheck disable=SC2016

load common
load sample

# check_split COMPILER FLAG...
check_split() {
    need "$1"
    "$@" "$SAMPLES/split.c" -o split
    record split.rec -F 5000 -- ./split 5000
    between "$(percent heavy split.rec)" 70 80
    between "$(percent light split.rec)" 20 30
    equal "$(query '[.lines[:2][] | "\(.file):\(.line)"] | join(" ")' split.rec)" \
        "$SAMPLES/split.c:$(line_of HEAVY split.c) $SAMPLES/split.c:$(line_of LIGHT split.c)"
    # The machine code of heavy is part of main.
    between "$(query '.samples as $all | .functions[] | select(.name == "main") |
        100 * .self_with_inlined / $all' split.rec)" 70 80
    profctl sample report --folded split.rec | grep -E '^split;_start;.*;main;heavy [0-9]+$'
}

# names_heavy RECORD-OPTION...: whether a short run of ./split is traced to the right line.
names_heavy() {
    record split.rec -F 5000 "$@" -- ./split 700
    equal "$(query '.lines[0] | "\(.function) \(.file):\(.line)"' split.rec)" \
        "heavy $SAMPLES/split.c:$(line_of HEAVY split.c)"
}

state_of_split() {
    query '.binaries[] | select(.path | endswith("/split")) | .state' split.rec
}

@test "a 3:1 split with an inlined function: GCC, DWARF 5, PIE" {
    check_split gcc-12 -O2 -gdwarf-5 -fPIE -pie
}

@test "a 3:1 split with an inlined function: GCC, DWARF 4, fixed address" {
    check_split gcc-11 -O2 -gdwarf-4 -no-pie
}

@test "a 3:1 split with an inlined function: Clang, DWARF 5, lld" {
    check_split clang-19 -O2 -gdwarf-5 -fuse-ld=lld
}

@test "a 3:1 split with an inlined function: Clang, DWARF 4" {
    check_split clang-14 -O2 -gdwarf-4
}

@test "lines and callers survive LTO, split, compressed and shared DWARF, and other layouts" {
    local build
    for build in 'gcc -flto' 'gcc -gsplit-dwarf' 'clang-19 -gsplit-dwarf' 'gcc -gz' 'gcc -static' \
        'gcc -fno-asynchronous-unwind-tables' 'gcc -Wl,--build-id=none' \
        "$(compiler_command gcc-newest)"; do
        echo "$build"
        need "${build%% *}"
        $build -O2 -g "$SAMPLES/split.c" -o split
        names_heavy
        profctl sample report --folded split.rec | grep -E '^split;_start;.*;main;light [0-9]+$'
    done
    need dwz
    gcc -O2 -g "$SAMPLES/split.c" -o split
    gcc -O1 -g "$SAMPLES/split.c" -o sibling
    dwz -m "$PWD/common.debug" split sibling
    names_heavy
}

@test "the lines of a function that the linker discarded are given to no other code" {
    { cat "$SAMPLES/split.c" && echo 'void unused(void) {' &&
        seq -f '__asm__("nop"); /* %g */' 6000 && echo '}'; } >gc.c
    gcc -O2 -g -fPIE -pie -I"$SAMPLES" -ffunction-sections -Wl,--gc-sections gc.c -o split
    record split.rec -F 5000 -- ./split 700
    equal "$(query '.functions[0].name' split.rec)" heavy
    equal "$(query "[.lines[] | select(.file == \"$PWD/gc.c\" and .line > $(wc -l <"$SAMPLES/split.c"))]" \
        split.rec)" '[]'
}

@test "C++ functions have linkage names in JSON, and readable ones in tables" {
    local compiler
    for compiler in g++ clang++-19; do
        "$compiler" -O2 -g "$SAMPLES/shapes.cc" -o shapes
        record shapes.rec -- ./shapes
        equal "$(query '.lines[0] | "\(.function) \(.line)"' shapes.rec)" \
            "_ZN6shapes4GridIlE4fillEl $(line_of FILL shapes.cc)"
        contains "$(profctl sample report --folded shapes.rec)" \
            'shapes::draw(long);shapes::Grid<long>::fill(long) '
        contains "$(profctl sample report shapes.rec)" 'shapes::Grid<long>::fill(long)'
    done
}

@test "a Haskell function is traced to its source line" {
    need ghc
    cp "$SAMPLES/Collatz.hs" .
    ghc -v0 -O -g Collatz.hs
    record collatz.rec -- ./Collatz
    between "$(percent steps collatz.rec)" 70 100
    equal "$(query '.lines[0] | "\(.function) \(.file):\(.line)"' collatz.rec)" \
        "steps $PWD/Collatz.hs:$(line_of HOT Collatz.hs)"
}

@test "linked and dlopened libraries keep their own names, as do static functions of one name" {
    local name
    for name in linked first second; do
        cp "$SAMPLES/library.c" "$name.c"
        gcc -O2 -g -shared -fPIC -I"$SAMPLES" -DNAME="$name" "$name.c" -o "lib$name.so"
    done
    gcc -O2 -g "$SAMPLES/host.c" -o host -L. -llinked -Wl,-rpath,"$PWD"
    record host.rec -F 4000 -- ./host ./libfirst.so first ./libsecond.so second
    for name in linked first second; do
        between "$(percent "$name" host.rec)" 3 25
        profctl sample report --folded host.rec | grep ";main;$name;helper "
    done
    equal "$(query '[.functions[] | select(.name == "helper") | .source] | sort' host.rec)" \
        "[\"$PWD/first.c\",\"$PWD/linked.c\",\"$PWD/second.c\"]"
}

@test "a debug file is found by build ID, and one of another build is passed over" {
    gcc -O2 -g "$SAMPLES/split.c" -o split -Wl,--build-id
    gcc -O0 -g "$SAMPLES/family.c" -o other
    local id
    id=$(readelf -n split | awk '/Build ID/ { print $3 }')
    mkdir -p "debug/.build-id/${id:0:2}"
    objcopy --only-keep-debug split "debug/.build-id/${id:0:2}/${id:2}.debug"
    strip split
    names_heavy --debug-dir debug

    objcopy --only-keep-debug other "debug/.build-id/${id:0:2}/${id:2}.debug"
    record split.rec --debug-dir debug -- ./split 700
    equal "$(state_of_split)" stripped
}

@test "a debug file is found by debuglink, if its checksum is right" {
    gcc -O2 -g "$SAMPLES/split.c" -o split -Wl,--build-id=none
    objcopy --only-keep-debug split split.debug
    objcopy --strip-all --add-gnu-debuglink=split.debug split
    names_heavy
    mkdir .debug
    mv split.debug .debug
    names_heavy

    echo >>.debug/split.debug
    record split.rec -- ./split 700
    equal "$(state_of_split)" stripped
}

@test "a stripped binary is called so, and its code does not take an exported neighbour's name" {
    gcc -O2 -s -rdynamic "$SAMPLES/split.c" -o split
    record split.rec -F 5000 -- ./split 2000
    equal "$(state_of_split)" stripped
    between "$(percent main split.rec)" 65 85
    between "$(percent '[split]' split.rec)" 15 35
    profctl sample report split.rec | grep -E 'split +stripped'
}

@test "without debug information there are functions but no lines" {
    gcc -O2 "$SAMPLES/split.c" -o split
    record split.rec -F 5000 -- ./split 1000
    equal "$(state_of_split)" symbols
    between "$(percent light split.rec)" 10 40
    equal "$(query '[.lines[] | select(.function == "light")]' split.rec)" '[]'
}

@test "a binary replaced after the recording keeps its names, and the report says so" {
    gcc -O2 -g "$SAMPLES/split.c" -o split
    names_heavy
    run -1 grep replaced <(profctl sample report split.rec)
    gcc -O2 -g "$SAMPLES/family.c" -o split
    equal "$(query '[.functions[0].name, .binaries[0].since]' split.rec)" '["heavy","replaced"]'
    profctl sample report split.rec | grep -E 'split +replaced since'
}

@test "a binary overwritten during the recording gets no names; one renamed over keeps its own" {
    local link
    for link in -Wl,--build-id -Wl,--build-id=none; do
        gcc -O2 -g "$link" "$SAMPLES/split.c" -o original
        gcc -O2 -g "$link" "$SAMPLES/family.c" -o other
        cp original split
        record split.rec -- sh -c './split 1000; cat other >split'
        equal "$(state_of_split)" replaced
        between "$(percent '[split]' split.rec)" 85 100
        profctl sample report split.rec | grep -E 'split +replaced'

        cp original split
        record split.rec -- sh -c './split 3000; mv other split'
        equal "$(query '.functions[0].name' split.rec)" heavy
    done
}

@test "frame pointers give callers too" {
    gcc -O0 -g -fno-omit-frame-pointer "$SAMPLES/split.c" -o split
    names_heavy --frame-pointers
    profctl sample report --folded split.rec | grep -E ';main;light [0-9]+$'
}

@test "a stack deeper than --stack-size is marked as truncated" {
    gcc -O2 -g -x c -I"$SAMPLES" -o deep - <<'EOF'
#include "spin.h"
__attribute__((noinline)) void hot(void) { volatile char room[4096] = {0}; SPIN(50000000) }
int main(void) { hot(); return 0; }
EOF
    record short.rec --stack-size 2048 -- ./deep
    profctl sample report --folded short.rec | grep '^deep;\[truncated\];hot '
    contains "$(profctl sample report short.rec)" 'of the stacks are truncated'
    record whole.rec -- ./deep
    profctl sample report --folded whole.rec | grep '^deep;_start;.*;main;hot '
}

# bats test_tags=long
@test "on plain -O2 Lua, 99% of stacks reach main and the top ten functions are perf's" {
    need perf
    debian_source lua5.4 lua --skip-patches
    rm lua/src/luac.c
    gcc -O2 -g -Ilua/src -DLUA_USE_POSIX lua/src/*.c -o interpreter -lm
    # Both watch the same run, at rates that do not fall into step.
    perf record -q -N -e cpu-clock:u -F 3989 -o perf.data -- \
        profctl sample record -o lua.rec -F 3001 -- ./interpreter "$SAMPLES/work.lua" 600
    between "$(query '.samples as $all | .functions[] | select(.name == "main") |
        100 * .total / $all' lua.rec)" 99 100

    # perf counts inlined code with its host, tells clones apart, and may pick another alias.
    # Sorted by symbol alone, it would join the recorder's libc samples to these, or drop both.
    perf report -i perf.data --stdio -q --comms interpreter --percentage relative --sort comm,symbol |
        awk '/%/ { sub(/[.@].*/, "", $3); sub(/^(__GI_)?__libc_/, "", $3); sub(/^cfree$/, "free", $3)
            share[$3] += $1 } END { for (name in share) print name, share[name] }' >theirs
    query '.samples as $all | .functions[] | "\(.name) \(100 * .self_with_inlined / $all)"' \
        lua.rec >ours
    same_top_ten ours theirs
    same_top_ten theirs ours
}

# Each of the first list's top ten is in the second's, or within noise of its tenth place.
same_top_ten() {
    sort -grk 2 "$1" | head -n 10 | awk -v tenth="$(sort -grk 2 "$2" | awk 'NR == 10 { print $2 }')" '
        NR == FNR { other[$1] = $2; next }
        { print $1, $2, other[$1]; compared++ }
        other[$1] < tenth - 1 || ($2 - other[$1]) ^ 2 > 2.5 ^ 2 { differ = 1 }
        END { exit differ || compared != 10 }' "$2" -
}
