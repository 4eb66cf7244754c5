#!/usr/bin/env bats
# The plan for surveys that the tests write, and what `evaluate` makes of trouble. A script stands in
# for emerge, and calls the hook's steps.
# shellcheck disable=SC2016

load common
load compilers
load survey
load twins
load browser

on_day() {
    export PROFCTL_NOW=$((1800000000 + $1 * 86400))
}

# A small program, a large one, and a survey of them.
machine() {
    on_day 0
    truncate -s 100K small
    truncate -s 2G large
    surveyed "$(today)" 5000 "$PWD/small" app/busy 3000 "$PWD/large" app/huge 1000 /opt/ '' \
        500 "$PWD/small" sys-libs/glibc 480 "$PWD/gone" app/removed 20 "$PWD/small" "app/<i>idle"
}

# Installs app/calc from the sources in ./calc, and makes `emerge` do that again.
managed() {
    on_day 0
    cp -R "$FIXTURES/programs/calc" calc
    mkdir bin usr
    cat >bin/emerge <<END
#!/bin/bash -e
cd "$PWD"
echo >>builds
[ ! -e broken ]
rm -rf work && cp -R calc work && mkdir -p "image/$PWD/usr"
profctl hook begin stage --manager portage -p app/calc --version "\$(cat version)" --root work \\
    --mode "\${PROFCTL_MODE:-adaptive}" atom=calc
(eval "\$(profctl hook env stage)" && make -s -C work \$(cat flags))
cp work/calc "image/$PWD/usr/calc"
[ ! -d stage/build ] || profctl hook installed stage image
cp "image/$PWD/usr/calc" usr
profctl hook commit stage
END
    printf '#!/bin/sh\ncat "%s/mode"\n' "$PWD" >bin/portageq
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
    echo adaptive >mode
    echo 1 >version
    echo "$@" >flags
    emerge
    : >builds
    is_busy
}

is_busy() {
    surveyed "$(today)" 9000 "$PWD/usr/calc" app/calc
}

result() {
    profctl evaluate --json | jq -r '.packages[0].result'
}

@test "plan: it ranks by CPU time, weighs rebuilds, and changes nothing" {
    machine
    local before
    before=$(find "$PROFCTL_STORE" -printf '%p %T@\n')
    run -0 --separate-stderr profctl plan --json
    equal "$(jq -c '[.packages[] | [.name, .cpu_share, .action]][:3]' <<<"$output")" \
        '[["app/busy",0.5,"train"],["app/huge",0.3,"leave"],["sys-libs/glibc",0.05,"leave"]]'
    equal "$(jq -c '[.budget, .slowdown, .elsewhere]' <<<"$output")" '[0.05,0.025,[{"path":"/opt/","cpu_share":0.1}]]'
    contains "$(planned app/huge)" "cost more than it saves"
    contains "$(planned sys-libs/glibc)" "'skip' setting"
    contains "$(planned app/removed)" "gone"
    run -0 profctl plan
    grep -E '^50.0% +app/busy +1 +train +it is busy; one run in 32' <<<"$output"
    contains "$output" "starts no training until PROFCTL_MODE=adaptive is set for portage"
    equal "$(find "$PROFCTL_STORE" -printf '%p %T@\n')" "$before"
}

@test "plan: without a survey it says how to get one" {
    run -0 profctl plan
    contains "$output" "run 'profctl survey'"
    equal "$(profctl plan --json 2>/dev/null | jq -c .packages)" "[]"
    [ ! -e "$PROFCTL_STORE" ]
}

@test "plan: the budget sets the rate, and the user's own choice goes first" {
    machine
    echo 'training_budget = 2 %' >"$PROFCTL_CONFIG"
    contains "$(planned app/busy)" "one run in 80"
    printf '[package sys-libs/glibc]\nskip = no\nfull_counters = yes\n' >>"$PROFCTL_CONFIG"
    equal "$(planned sys-libs/glibc)" "train: it is busy; every run will be counted"
    contains "$(planned app/busy)" "queue: "
}

@test "plan: the page shows each part of the time with what is done about it, and names stay text" {
    need chromium
    machine
    profctl plan --html page.html
    run -0 browse page.html <<<'const bar = one(".parts").offsetWidth;
        return [texts(".legend span"), one(".parts div").textContent, all("i").length,
            Math.round(100 * one(".parts div").offsetWidth / bar), texts("#packages td:nth-child(2)").pop().trim()]'
    equal "$output" \
        '[["To be rebuilt 50.0%","Left alone 40.0%","In no package 10.0%"],"app/busy\n50.0%",0,50,"app/<i>idle"]'
}

@test "adaptive: a failed rebuild leaves the package as it was, and waits a week" {
    managed
    touch broken
    run -1 profctl evaluate
    contains "$(planned app/calc)" "leave: its rebuild failed"
    rm broken
    emerge
    run ! has_twin usr/calc
    on_day 6 && equal "$(result)" left
    on_day 7 && equal "$(result)" instrumented
    has_twin usr/calc
    contains "$(profctl status)" "next: nothing; 'profctl plan'"
}

@test "adaptive: a program that can have no twin is left, with the reason, until full counters are chosen" {
    managed LDFLAGS=-no-pie
    equal "$(result)" plain
    contains "$(planned app/calc)" "leave: nothing could have a twin"
    echo 2 >version
    emerge
    : >builds
    equal "$(result) $(wc -l <builds)" "left 0"
    contains "$(planned app/calc)" "full_counters would train it"

    echo 'full_counters = yes' >"$PROFCTL_CONFIG"
    equal "$(result)" instrumented
    usr/calc
    on_day 29 && equal "$(result)" waiting
    on_day 30
    run -0 profctl evaluate
    contains "$output" "the profile of 'app/calc' is thin"
    equal "$(status_field state app/calc)" optimized
}

@test "adaptive: training ends when the mode is taken away, and when nothing ever runs" {
    managed
    echo 'one_in = 2' >"$PROFCTL_CONFIG"
    equal "$(result)" instrumented
    cp -a "$PROFCTL_STORE" unused
    yes 50 | head -n 250 | xargs -n 1 usr/calc >/dev/null
    echo off >mode
    equal "$(result)" optimized
    run ! has_twin usr/calc

    rm -r "$PROFCTL_STORE" && mv unused "$PROFCTL_STORE"
    echo adaptive >mode
    on_day 89 && equal "$(result)" waiting
    on_day 90 && equal "$(result)" plain
    is_busy
    contains "$(planned app/calc)" "leave: no run was counted in 90 days"
}

@test "adaptive: an update reuses the profile; drift in use or source trains it again, optimised meanwhile" {
    managed
    printf 'one_in = 2\nmin_match = 0.99\n' >"$PROFCTL_CONFIG"
    equal "$(result)" instrumented
    yes 50 | head -n 250 | xargs -n 1 usr/calc >/dev/null
    profctl evaluate --force app/calc
    equal "$(planned app/calc)" "leave: it is optimised"

    on_day 60
    echo 1-r1 >version
    emerge
    is_busy
    equal "$(planned app/calc) $(status_field 'matched > 0.99' app/calc)" "leave: it is optimised true"
    surveyed "$(today)" 9000 "$PWD/usr/calc" app/calc 5000 "$PWD/bin/emerge" app/calc
    contains "$(planned app/calc)" "train: its use has changed"
    cp -a "$PROFCTL_STORE" before
    equal "$(result)" instrumented
    equal "$(planned app/calc)" "wait: day 1 of training, with 0 of 64 runs"

    rm -r "$PROFCTL_STORE" && mv before "$PROFCTL_STORE"
    is_busy
    sed -i 's/^    unsigned sum = 0;/&\n    if (divisor == 77)\n        puts("new");/' calc/text.c
    echo 2 >version
    emerge
    equal "$(status_field state app/calc)" stale
    contains "$(planned app/calc)" "train: its source has moved away"
    equal "$(result)" instrumented
    contains "$(profctl status)" "runs optimised, and twins take one run in 2"
    equal "$(planned app/calc)" "wait: day 1 of training, with 0 of 64 runs"
}

@test "plan: a history, a course and a survey of format 1 are read" {
    cp -R "$FIXTURES/adaptive-1" "$PROFCTL_STORE"
    on_day 20
    equal "$(profctl plan --json | jq -c '.packages[0] | [.name, (.cpu_share * 100 | round), .evidence, .optimized, .action, .build_seconds]')" \
        '["app/calc",16,"growing",true,"wait",0.532945]'
    equal "$(status_field days app/calc)" 6
}
