#!/usr/bin/env bats
# The main job, and the commands around it.
# bats file_tags=sanitize

load common
load compilers

# bats test_tags=compilers
@test "auto at the standard effort gives the machine code of PGO by hand" {
    export PROFCTL_EFFORT=standard
    fixture calc
    cp -R . ../hand
    profctl auto --train './calc 5000' -- make -j2 CFLAGS=-O2
    (cd ../hand && by_hand './calc 5000' -O2)
    equal "$(machine_code calc)" "$(machine_code ../hand/calc)"
    equal "$(status_field matched)" 1
    (cd ../hand && make -s -B CFLAGS=-O2)
    [ "$(machine_code calc)" != "$(machine_code ../hand/calc)" ]
}

# bats test_tags=families
@test "training with 'make check' builds and runs test programs, and leaves no stray file" {
    fixture calc
    run -0 profctl auto --train 'make check' -- make
    contains "$output" "100.0% of the profile applied"
    equal "$(profctl status --json | jq -c '[.packages[0].binaries[].runs]')" '[1,1]'
    equal "$(echo *)" "Makefile calc calc.h main.c main.o operations.c operations.o selftest.c text.c text.o"
    equal "$(ls -A "$TMPDIR")" ""
    run ! is_instrumented calc
    make check
}

# bats test_tags=families
@test "the long way round goes through each state, with one file for all runs" {
    fixture calc
    profctl instrument -- make
    equal "$(status_field state)" instrumented
    run -3 profctl optimize -- make
    is_instrumented calc
    for _ in 1 2 3; do ./calc 100; done
    equal "$(status_field state) $(status_field 'binaries[0].runs') $(status_field matched)" "ready 3 null"
    equal "$(find "$PROFCTL_STORE/runs" -type f | wc -l)" 1
    equal "$(max_count checksum)" 2100
    profctl optimize -- make
    equal "$(status_field state)" optimized
    profctl reset app
    equal "$(profctl status --json | jq -c .packages)" '[]'
    equal "$(find "$PROFCTL_STORE/runs" -type f)" ""
}

@test "optimize removes what the build made, and nothing else" {
    fixture calc
    cat >>Makefile <<'END'
all: calc libtext.a latest
libtext.a: text.o ; ar q $@ $^
latest: | calc ; ln -s calc $@
END
    cc -c selftest.c -o vendor.o && ar r vendor.a vendor.o
    profctl instrument -- make all
    ./calc
    cp calc calc.kept && ln -s calc.kept mine
    profctl optimize -- make all
    equal "$(ar t libtext.a)" text.o
    run -1 grep -q __gcov libtext.a
    ls vendor.o vendor.a calc.kept mine latest
    is_instrumented calc.kept
}

@test "a tree that is built already names --clean, which works" {
    fixture calc
    make
    run -1 profctl auto --train ./calc -- make
    contains "$output" "no compile was seen"
    contains "$output" --clean
    profctl auto --train ./calc --clean 'make clean' -- make
    equal "$(status_field matched)" 1
}

@test "linking objects of a plain build is warned of" {
    fixture calc
    make text.o && touch -d '1 minute ago' ./*.[ch] text.o
    run -0 profctl instrument -- make
    contains "$output" "text.o was left by a build without profctl"
    contains "$output" --clean
}

@test "a failed build or training passes its status on" {
    fixture calc
    run -7 profctl instrument -- sh -c 'make; exit 7'
    run -9 profctl auto --train 'exit 9' -- make
    run -3 profctl auto --train true -- make
    run -127 profctl instrument -- no-such-program
    contains "$output" no-such-program
    echo 'syntax error' >>text.c
    run -2 profctl instrument -- make
    equal "$(grep -c '^text.c:.* error' <<<"$output")" "$(make 2>&1 | grep -c '^text.c:.* error')"
}

@test "min_runs holds a package back, and --force does not wait" {
    fixture calc
    printf '[package a*]\nmin_runs = 2\n' >"$PROFCTL_CONFIG"
    profctl instrument -- make
    ./calc
    run -3 profctl optimize -- make
    contains "$output" --force
    equal "$(profctl optimize --force --json -- make | jq .matched)" 1
}

@test "--bench measures, and goes back to the plain build if that is faster" {
    cat >slow.c <<'END'
#include <unistd.h>
int main(void) { return DELAY ? usleep(DELAY) : 0; }
END
    # The flag stands in for an optimisation that backfires: only the third build has it.
    cat >build <<'END'
echo >>builds; cc -DDELAY=$(($(wc -l <builds) == 3 ? 30000 : 0)) slow.c -o slow
END
    run -0 --separate-stderr profctl auto --json --train ./slow --bench ./slow -- sh build
    equal "$(jq -c '[.kept, .bench.high < 0, .bench.low <= .bench.gain]' <<<"$output")" '["plain",true,true]'
    cp slow kept
    sh build
    cmp slow kept
    equal "$(status_field state)" skipped
    # Now it is the plain build that has it.
    echo >builds && rm slow && profctl reset app
    run -0 profctl auto --train ./slow --bench ./slow -- sh build
    contains "$output" "% faster (95% confidence interval"
    equal "$(status_field state)" optimized
}

@test "an ordinary user needs no set-up" {
    need_root
    fixture calc
    local shared
    shared=$(mktemp -d -p /tmp)
    cp -R . "$shared/app" && cp -R "$PROFCTL_BUILD/bin" "$PROFCTL_BUILD/lib" "$shared"
    mkdir "$shared/home" && chown -R nobody "$shared" && chmod 755 "$shared"
    run setpriv --reuid=nobody --regid=nogroup --clear-groups env -i -C "$shared/app" \
        HOME="$shared/home" PATH="$shared/bin:/usr/bin:/bin" profctl auto --train ./calc -- make
    local runs
    runs=$(find "$shared/home/.cache/profile/runs" -name 'calc-*.prof' -perm 600 | wc -l)
    rm -rf "$shared"
    contains "$output" "100.0% of the profile applied"
    equal "$status $runs" "0 1"
}

@test "awkward names stay text" {
    local name=$'a "b" $(touch x) <i>\e[31m\\'
    mkdir "$name" && cd "$name"
    echo 'int main(void) { return 0; }' >"$name.c"
    profctl auto --train ./program -- cc "$name.c" -o program
    equal "$(profctl status --json | jq -r '.packages[0].name')" "$name"
    equal "$(function_field source main "$name")" "$name.c"
    # shellcheck disable=SC2016
    run -0 sh -c 'profctl status; profctl show "$1"; profctl show "$1" --commands' - "$name"
    [[ $output != *$'\e'* ]]
    [ ! -e x ]
}

@test "every command has help, and refuses wrong usage with status 2" {
    local command
    while read -r command; do
        # shellcheck disable=SC2086
        contains "$(profctl $command --help)" "Usage: profctl $command"
    done < <(profctl --help | sed -nE 's/^  ([a-z]+( [a-z]+)?)  +[A-Z].*/\1/p')
    run -2 profctl
    run -2 profctl polish
    run -2 profctl auto -- make
    run -2 profctl instrument
    run -2 profctl status --frobnicate
    run -2 profctl show app --top many
    run -1 profctl status nothing
    run -3 profctl show nothing
}

@test "colour and bars appear only on a terminal, and not with NO_COLOR" {
    need script
    echo 'int main(void) { return 0; }' >a.c
    local cycle='profctl auto --train ./a.out --bench true -- cc a.c'
    run -0 env TERM=xterm script -qec "$cycle" /dev/null
    contains "$output" $'\e[1mprofctl:'
    contains "$output" '[###'
    run -0 env TERM=xterm NO_COLOR=1 script -qec 'profctl reset app' /dev/null
    [[ $output != *$'\e'* ]]
    run -0 sh -c "$cycle"
    [[ $output != *$'\e'* && $output != *'[###'* ]]
}

@test "doctor passes a sound set-up, and names the fix for a broken one" {
    run -0 profctl doctor
    contains "$output" "ok       cc: ${TEST_COMPILER%%-*}-"
    run -1 env PATH="$PROFCTL_BUILD/bin" CC= profctl doctor
    contains "$output" "fix: install GCC"
    mkdir -p "$PROFCTL_STORE/runs" && chmod 777 "$PROFCTL_STORE/runs"
    contains "$(profctl doctor --json | jq -r '.checks[].fix')" "chmod 1777"
}

@test "another shell script continues an optimised build, even if both hold assignments" {
    fixture calc
    profctl auto --train ./calc -- sh -c 'make CFLAGS=-O2'
    profctl optimize -- sh -c 'LC_ALL=C ./calc'
    [ -e text.o ]
    equal "$(status_field matched)" 1
}
