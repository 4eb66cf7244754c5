#!/usr/bin/env bats
# What is particular to Clang. The tests tagged `compilers` and `families` run for it too.

load common
load compilers

CLANGS=(clang-14 clang-19 clang-newest)

setup() {
    scratch_setup
    use_compiler clang-19
}

# fresh FIXTURE [FOLDER]: enters a new copy of it, with an empty store unless a folder is named.
fresh() {
    local dir=$BATS_TEST_TMPDIR/${2:-app}
    cd "$BATS_TEST_TMPDIR" || return
    rm -rf "$dir"
    [ -n "${2:-}" ] || rm -rf "$PROFCTL_STORE"
    cp -R "$FIXTURES/clang/$1" "$dir"
    cd "$dir" || return
}

own_profdata() {
    echo "$(dirname "$(realpath "$(command -v cc)")")/llvm-profdata"
}

# train_by_hand FLAGS: leaves hand.profraw and hand.profdata above the folder, and no output in it.
train_by_hand() {
    make -s SRC="$PWD" CFLAGS="$1 -fprofile-generate" LDFLAGS=-fuse-ld=lld
    LLVM_PROFILE_FILE=../hand.profraw ./dispatch
    "$(own_profdata)" merge --sparse -o ../hand.profdata ../hand.profraw
    rm dispatch ./*.o
}

# code_with PROFDATA FLAGS
code_with() {
    make -s SRC="$PWD" CFLAGS="$2 -fprofile-use=$1" LDFLAGS=-fuse-ld=lld
    machine_code dispatch
    rm dispatch ./*.o
}

# build COMMAND FLAGS
build() {
    profctl "$1" -p app -- make -s SRC="$PWD" CFLAGS="$2" LDFLAGS=-fuse-ld=lld
}

# equals_hand_made FLAGS: in place, and in another folder with every line moved.
equals_hand_made() {
    local expected
    export PROFCTL_EFFORT=standard
    fresh dispatch
    train_by_hand "$1"
    expected=$(code_with ../hand.profdata "$1")
    build instrument "$1"
    ./dispatch
    build optimize "$1"
    equal "$(machine_code dispatch)" "$expected"
    fresh dispatch elsewhere
    sed -i '1i extern int added;' ./*.c
    build optimize "$1"
    equal "$(machine_code dispatch)" "$expected"
    equal "$(status_field matched)" 1
}

# section_of FUNCTION OBJECT
section_of() {
    objdump -t "$2" | awk -v name="$1" '$NF == name { print $(NF - 2) }'
}

# bats test_tags=long
@test "tied call targets and copy sizes give the machine code of PGO by hand" {
    for compiler in "${CLANGS[@]}"; do
        use_compiler "$compiler"
        equals_hand_made -O2
    done
}

@test "ThinLTO inlines a static call target from another source, as by hand" {
    for compiler in "${CLANGS[@]}"; do
        use_compiler "$compiler"
        equals_hand_made '-O2 -flto=thin'
        contains "$(objdump -d --disassemble=main dispatch)" "$(printf '$%#x' 69069)"
    done
}

# bats test_tags=long
@test "full LTO gives the machine code of PGO by hand" {
    for compiler in "${CLANGS[@]}"; do
        use_compiler "$compiler"
        equals_hand_made '-O2 -flto'
    done
}

helper_counts() {
    profctl show app --json |
        jq -r '[.functions[] | select(.name == "helper") | "\(.source)=\(.max_count)"] | sort | join(" ")'
}

@test "two static functions of one name, in files of one name, stay apart" {
    for compiler in "${CLANGS[@]}"; do
        use_compiler "$compiler"
        fresh twins
        profctl auto --train ./twins -- make -s
        equal "$(helper_counts)" "a/util.c=100000 b/util.c=1"
        equal "$(status_field matched)" 1
        equal "$(section_of helper a/util.o) $(section_of helper b/util.o)" ".text.hot. .text.unlikely."
    done
}

@test "they stay apart under LTO, and when one call compiles and links both" {
    for lto in -flto=thin -flto '-flto -ffat-lto-objects'; do
        fresh twins
        profctl auto --train ./twins -- make -s CFLAGS="-O2 $lto" LDFLAGS=-fuse-ld=lld
        equal "$(helper_counts) $(outcomes)" "a/util.c=100000 b/util.c=1 optimized"
    done
    fresh twins
    profctl auto --train ./twins -- cc -O2 -s -o twins main.c a/util.c b/util.c
    equal "$(helper_counts) $(status_field matched)" "a/util.c=100000 b/util.c=1 1"
}

@test "one llvm-profdata run serves a build, and an older one first on PATH is passed over" {
    need strace llvm-profdata-14
    mkdir "$HOME/bin"
    ln -s "$(command -v llvm-profdata-14)" "$HOME/bin/llvm-profdata"
    fresh dispatch
    build instrument -O2
    ./dispatch
    PATH=$HOME/bin:$PATH strace -fqq -o ../calls -s 4096 -e trace=execve profctl optimize -- make -s
    equal "$(grep -- --sparse ../calls | cut -d '"' -f 2)" "$(own_profdata)"
    equal "$(status_field matched)" 1
}

@test "without its own llvm-profdata, the message names both versions" {
    need llvm-profdata-14 clang-19
    # A Clang 18 whose tools are missing, on a PATH that has no numbered llvm-profdata.
    mkdir "$HOME/bin"
    ln -s "$(command -v llvm-profdata-14)" "$HOME/bin/llvm-profdata"
    ln -s /usr/bin/{make,ld,sh} "$HOME/bin"
    cat >"$HOME/bin/cc" <<END
#!/bin/sh
case "\$*" in *-dM*) $(command -v clang-19) "\$@" | $(command -v sed) '/__clang_major__/s/19/18/'; exit;; esac
exec $(command -v clang-19) "\$@"
END
    chmod +x "$HOME/bin/cc"
    fresh twins
    PATH=$PROFCTL_BUILD/bin:$HOME/bin run profctl auto --train ./twins -- make -s
    contains "$output" "Clang 18 needs llvm-profdata 18, but $HOME/bin/llvm-profdata is version 14"
    ./twins
}

@test "untrained code is not cold, and changed code is reported without a warning" {
    for compiler in "${CLANGS[@]}"; do
        use_compiler "$compiler"
        fresh dispatch
        build instrument '-O2 -Wall -Werror'
        ./dispatch
        sed -i 's/return x ^ x >> 7;/while (x % 5) x -= x % 3 + 1; return x;/' table.c
        run -0 build optimize '-O2 -Wall -Werror'
        [[ $(grep -v "profile of 'app' is thin" <<<"$output") != *warning:* ]]
        equal "$(outcomes) $(section_of untrained copy.o)" "optimized plain .text"
        equal "$(status_field 'lost[].name')" fold
        equal "$(section_of far_step table.o) $(section_of fold table.o)" ".text.hot. .text"
    done
}

@test "a shared library exports nothing new, and no .profraw appears" {
    for compiler in "${CLANGS[@]}"; do
        use_compiler "$compiler"
        for flags in -fuse-ld=bfd -fuse-ld=gold '-fuse-ld=lld -flto=thin -Wl,--gc-sections'; do
            fresh dispatch
            command="cc -O2 -fPIC ${flags/#*-flto*/-flto=thin} -w -c table.c &&
                cc -O2 -fPIC -shared $flags -o libd.so table.o copy.c"
            sh -c "$command"
            expected=$(nm -D --defined-only libd.so | cut -d ' ' -f 3)
            profctl instrument -- sh -c "$command && cc -O2 -o dispatch main.c ./libd.so"
            equal "$(nm -D --defined-only libd.so | cut -d ' ' -f 3)" "$expected"
            ./dispatch
            equal "$(max_count copy_sum) $(max_count far_step)" "30000 30000"
            equal "$(find "$BATS_TEST_TMPDIR" -name '*.profraw')" ""
        done
    done
}

@test "a recorded command line names neither the store nor a temporary folder" {
    local flags='-O2 -g -frecord-command-line -grecord-command-line' first
    fresh dispatch
    build instrument "$flags"
    ./dispatch
    build optimize "$flags"
    grep -q fprofile-use dispatch
    run -1 grep -e "$PROFCTL_STORE" -e "$TMPDIR" -e "$XDG_CACHE_HOME" dispatch
    first=$(cksum dispatch)
    rm dispatch ./*.o
    build optimize "$flags"
    equal "$(cksum dispatch)" "$first"
}

@test "one package is built partly by each compiler, whichever of them links" {
    need gcc-12
    for linker in gcc-12 clang-19; do
        fresh dispatch
        profctl auto --train ./dispatch -- sh -c "gcc-12 -O2 -c table.c && clang-19 -O2 -c main.c &&
            clang-14 -O2 -c copy.c && $linker -o dispatch main.o table.o copy.o"
        equal "$(max_count far_step) $(max_count copy_sum) $(max_count main)" "30000 30000 30000"
        equal "$(status_field matched)" 1
    done
}

@test "switching compiler feeds one's data to no other" {
    need gcc-12
    for pair in gcc-12:clang-19 clang-19:gcc-12 clang-14:clang-19; do
        fresh dispatch
        profctl instrument -- make -s CC="${pair%:*}"
        ./dispatch
        run profctl optimize -- make -s CC="${pair#*:}"
        contains "$(profctl show app --commands)" "there is no profile for ${pair#*:}"
        code=$(machine_code dispatch)
        make -sB CC="${pair#*:}"
        equal "$code" "$(machine_code dispatch)"
    done
}

@test "a static library in another package's program counts for its own package" {
    fresh dispatch
    profctl instrument -p library -- sh -c 'clang-14 -O2 -c table.c copy.c && ar rc libd.a ./*.o'
    profctl instrument -p app -- cc -O2 -o dispatch main.c libd.a
    ./dispatch
    equal "$(max_count far_step library) $(max_count main app)" "30000 30000"
    equal "$(max_count main library)$(max_count far_step app)" ""
}

@test "a package's own profile holds none of our functions, and ours none of its" {
    for own in -fprofile-generate -fprofile-instr-generate; do
        fresh dispatch
        profctl instrument -- sh -c "cc -O2 -c table.c copy.c && cc -O2 $own -c main.c &&
            cc $own -o dispatch table.o copy.o main.o"
        LLVM_PROFILE_FILE=own.profraw ./dispatch
        contains "$("$(own_profdata)" show own.profraw)" "Total functions: 1"
        equal "$(max_count far_step):$(max_count main)" "30000:"
    done
}

@test "a fork inside a loop counts the loop's rounds once" {
    cat >forks.c <<'END'
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int rounds = 20, after;
int main(void)
{
    for (int i = 0; i < rounds; i++) {
        if (!fork())
            exit(0);
        wait(NULL);
    }
    if (after)
        wait(NULL);
}
END
    profctl instrument -- cc -O2 -o forks forks.c
    ./forks
    equal "$(max_count main)" 20
}

@test "imported and exported profiles give the machine code of PGO by hand" {
    export PROFCTL_EFFORT=standard
    for compiler in "${CLANGS[@]}"; do
        use_compiler "$compiler"
        fresh dispatch
        train_by_hand -O2
        expected=$(code_with ../hand.profdata -O2)
        # With no record of a build, and in another folder.
        fresh dispatch elsewhere
        profctl import -p app ../hand.profraw
        build optimize -O2
        equal "$(machine_code dispatch) $(status_field matched)" "$expected 1"
        fresh dispatch
        build instrument -O2
        profctl import ../hand.profdata
        equal "$(function_field source copy_sum) $(function_field source mix)" "copy.c table.c"
        profctl export app --format profdata -o ../ours.profdata
        rm dispatch ./*.o
        equal "$(code_with ../ours.profdata -O2)" "$expected"
    done
}
