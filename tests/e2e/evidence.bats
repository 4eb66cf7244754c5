#!/usr/bin/env bats
# How far a profile can be trusted: thin, growing or settled, with the date injected.

load common
load compilers
load browser

# on_day N: the date, N days after the first.
on_day() {
    export PROFCTL_NOW=$((1800000000 + $1 * 86400))
}

# runs COUNT COMMAND...
runs() {
    seq "$1" | xargs -I @ "${@:2}" >/dev/null
}

# A program with two kinds of work, and a usage error.
two_jobs() {
    cat >main.c <<'END'
#include <stdio.h>
static long thirds(long n) { long s = 0; while (--n) s += n % 7 ? 1 : n / 3; return s; }
static long squares(long n) { long s = n; while (--n) s = s % 5 ? s * s % 1001 : s + n; return s; }
int main(int argc, char **argv)
{
    if (argc < 2)
        return fputs("usage: app a|b\n", stderr), 1;
    return printf("%ld\n", *argv[1] == 'a' ? thirds(argc * 500) : squares(argc * 500)) < 0;
}
END
    on_day 0
    profctl instrument -- cc -O2 main.c -o app
}

with_generator() {
    echo 'long work(long); int main(void) { return work(1000) == 0; }' >main.c
    echo 'long work(long n) { long s = 0; while (--n) s += n % 7 ? 1 : n / 3; return s; }' >work.c
    echo 'int puts(const char *); int main(void) { return puts("#define N 1") < 0; }' >gen.c
    # shellcheck disable=SC2016
    printf '%b\n' 'CFLAGS = -O2' 'app: main.o work.o\n\t$(CC) -o $@ $^' 'main.o: table.h' \
        'table.h: gen\n\t./gen >$@' >Makefile
}

@test "evidence: one failed start is a thin profile, and optimize warns of it" {
    two_jobs
    equal "$(status_field evidence)" null
    run -1 ./app
    run -0 profctl status app
    contains "$output" "evidence: thin (1 run over 1 day; "
    equal "$(status_field 'code_share < 0.4')" true
    run -0 --separate-stderr profctl optimize -- cc -O2 main.c -o app
    # shellcheck disable=SC2154
    contains "$stderr" "warning: the profile of 'app' is thin (1 run"
}

@test "evidence: it grows with runs, and settles once new days bring nothing new" {
    two_jobs
    runs 63 ./app a
    equal "$(status_field evidence)" thin
    runs 200 ./app a
    equal "$(status_field evidence)" growing
    local share
    share=$(status_field code_share)

    on_day 13
    runs 130 ./app a
    runs 130 ./app b
    on_day 6 && equal "$(status_field evidence)" growing
    on_day 13 && equal "$(status_field evidence)" growing
    equal "$(status_field "code_share > $share")" true

    runs 130 ./app a
    runs 130 ./app b
    equal "$(status_field evidence) $(status_field days)" "settled 14"
    run -0 profctl optimize -- cc -O2 main.c -o app
    [[ $output != *thin* ]]
    on_day 300
    contains "$(profctl show app)" "evidence: settled (783 runs over 14 days; "
    equal "$(profctl show app --json | jq -r .evidence)" settled
}

@test "evidence: work of a new kind keeps a profile from settling, and folding changes nothing" {
    two_jobs
    runs 260 ./app a
    on_day 6
    profctl status app
    echo 'max_store_size = 1' >"$PROFCTL_CONFIG"
    contains "$(profctl gc)" "folded: 1"
    on_day 13
    runs 260 ./app b
    equal "$(status_field evidence) $(status_field days)" "growing 14"
    equal "$(status_field 'cover < 0.1')" true
    contains "$(profctl status app)" "of the later days' work was new"
}

@test "evidence: the page of show tells the runs, the days and how much code has run" {
    need chromium
    two_jobs
    on_day 2
    runs 3 ./app a
    profctl show app --html page.html
    run -0 browse page.html <<<'return texts("p").join(" ")'
    [[ $output =~ thin\ \(3\ runs\ over\ 3\ days\;\ [0-9.]+%\ of\ the\ code\ has\ run ]]
}

@test "evidence: a damaged history costs no count, and a newer one is left as it is" {
    two_jobs
    runs 5 ./app a
    profctl status app
    local history=$PROFCTL_STORE/packages/app/history
    equal "$(stat -c %a "$history")" 600
    truncate -s -3 "$history"
    ./app a
    run -0 profctl status app
    contains "$output" "$history: damaged"
    contains "$output" "thin (6 runs"
    printf '\211HISTORY\2\0\0\0' | tee newer >"$history"
    run -0 profctl status app
    contains "$output" "written by a newer profctl"
    cmp newer "$history"
}

@test "evidence: auto fails if only the build's own generator has run" {
    with_generator
    run -3 profctl auto --train 'sh -c :' -- make -s
    contains "$output" "did not run the instrumented programs"
    ./app
    profctl optimize -- make -s
}

@test "evidence: auto fails if the training runs nothing, unless it is 'true' and the build has tests" {
    with_generator
    run -3 profctl auto --train true -- make -s
    run -3 profctl auto --train 'sh -c :' -- sh -c 'make -sB && ./app'
    run -0 profctl auto --train true -- sh -c 'make -sB && ./app'
}

@test "evidence: a generator's runs make no package ready, but its later use does" {
    with_generator
    profctl instrument -- make -s
    equal "$(status_field state) $(status_field evidence)" "instrumented null"
    run -3 profctl optimize -- make -s
    profctl instrument -- sh -c 'cc -O2 main.c work.c -o extra'
    equal "$(status_field state)" instrumented
    ./gen
    equal "$(status_field state)" ready
    contains "$(profctl status app)" "thin (1 run"
}

@test "a store of release 1.0 gives the answers that it gave, and its binary is still counted" {
    local release=$FIXTURES/release-1.0
    cp -R "$release/store" "$PROFCTL_STORE"
    profctl verify
    { profctl status --json | jq .packages && profctl show app --json && profctl show 'done' --json; } >now
    # Fields may have been added since.
    jq -en --slurpfile was "$release/answers.json" --slurpfile now now \
        '[$was | paths(type != "object" and type != "array")] | length > 100 and
            all(. as $path | ($was | getpath($path)) == ($now | getpath($path)))'
    equal "$(status_field evidence) $(status_field evidence 'done')" "thin thin"
    equal "$(status_field days 'done')" null

    [ "$(uname -m)" = x86_64 ] || skip "the binary is for x86-64"
    gunzip <"$release/calc-x86_64.gz" >old-calc
    chmod +x old-calc
    runs 4 ./old-calc 100
    equal "$(status_field 'binaries[0].runs') $(max_count step)" "64 6400"
    equal "$(status_field evidence)" growing
    fixture calc
    profctl optimize -- make
    equal "$(status_field matched)" 1
}
