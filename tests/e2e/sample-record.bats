#!/usr/bin/env bats
# bats file_tags=sanitize
# What gets sampled, and that the command behaves as it would on its own.
# shellcheck disable=SC2016,SC2030,SC2031

load common
load sample

setup_file() {
    local name
    for name in split crash family; do
        gcc -O2 -g -pthread "$SAMPLES/$name.c" -o "$BATS_FILE_TMPDIR/$name"
    done
}

setup() {
    scratch_setup
    cp "$BATS_FILE_TMPDIR"/{split,crash,family} .
    ulimit -c 0
    started=()
}

teardown() {
    [ ${#started[@]} -eq 0 ] || { kill -KILL "${started[@]}" && wait "${started[@]}"; } 2>/dev/null ||
        true
    [ -z "${public:-}" ] || rm -rf "$public"
}

# The frames of the crash that lie in crash.c, as NAME:LINE.
own_frames() {
    query '[.crashes[0].frames[] | select(.file // "" | endswith("/crash.c")) |
        "\(.name):\(.line)"] | join(" ")' "$1"
}

faulting_frames() {
    echo "store:$(line_of STORE crash.c) inner:$(line_of INNER crash.c) outer:$(line_of OUTER crash.c)"
}

@test "threads and children are sampled" {
    record family.rec -- sh -c './family; true'
    between "$(percent in_thread family.rec)" 25 75
    between "$(percent in_child family.rec)" 25 75
    profctl sample report --folded family.rec | grep '^family;_start;.*;main;in_child '
}

@test "--pid samples the threads and children that a process already has, until it ends" {
    ./family go >said 3>&- &
    started+=($!)
    eventually test -s said
    profctl sample record -o family.rec --pid "${started[0]}" 3>&- &
    started+=($!)
    eventually is_sampling "${started[1]}"
    touch go
    wait "${started[@]}"
    started=()
    between "$(percent in_thread family.rec)" 25 75
    between "$(percent in_child family.rec)" 25 75
}

@test "--pid stops after --duration or a signal, leaves the process running, and reads a deleted binary" {
    ./split 100000000 3>&- &
    started+=($!)
    eventually grep -q split "/proc/${started[0]}/maps"
    mv family split
    record timed.rec --pid "${started[0]}" --duration 0.5
    equal "$(query '.functions[0].name' timed.rec)" heavy
    between "$(query .samples timed.rec)" 10 1500

    profctl sample record -o ended.rec --pid "${started[0]}" 3>&- &
    eventually is_sampling $!
    kill -TERM $!
    wait $!
    equal "$(query .frequency ended.rec)" 1000
    in_state "${started[0]}" R
}

@test "a crash is reported with its frames, inlined ones too" {
    local compiler
    for compiler in gcc clang-19; do
        "$compiler" -O2 -g -pthread "$SAMPLES/crash.c" -o crash
        run -139 record crash.rec -- ./crash plain
        contains "$output" 'died of SIGSEGV'
        equal "$(own_frames crash.rec)" "$(faulting_frames) main:$(line_of MAIN crash.c)"
        equal "$(query '.crashes[0] | [.signal, .frames[0, 1].inlined]' crash.rec)" \
            '["SIGSEGV",true,false]'
    done
    run -0 profctl sample report crash.rec
    contains "$output" './crash plain died of SIGSEGV'
    grep -E "0 +.*crash.c:$(line_of STORE crash.c) +store \(inlined\)" <<<"$output"
}

@test "crashes in a thread, in a signal handler, through a null pointer and by recursion" {
    run -139 record thread.rec -- ./crash thread
    equal "$(own_frames thread.rec)" "$(faulting_frames)"

    run -134 record handler.rec -- ./crash handler
    equal "$(own_frames handler.rec)" \
        "give_up:$(line_of 'GIVE UP' crash.c) $(faulting_frames) main:$(line_of MAIN crash.c)"

    run -139 record pointer.rec -- ./crash pointer
    equal "$(own_frames pointer.rec)" "main:$(line_of POINTER crash.c)"

    ulimit -s 8192
    run -139 record overflow.rec -- ./crash overflow
    equal "$(query '.crashes[0].frames | [length, .[0, 1000, -1].name]' overflow.rec)" \
        '[1025,"recurse","recurse","[truncated]"]'
}

@test "the command's status and standard streams are its own" {
    run -42 --separate-stderr record out.rec -- sh -c 'cat; echo problem >&2; exit 42' <<<input
    equal "$output" input
    # shellcheck disable=SC2154
    equal "${stderr_lines[0]}" problem
    equal "$(query .crashes out.rec)" '[]'

    run -127 record none.rec -- ./missing
    contains "$output" './missing: No such file'
    run -126 record none.rec -- "$SAMPLES/spin.h"
    [ ! -e none.rec ]
}

@test "the command inherits the same descriptors, signal settings, limits and environment" {
    local look='ls /proc/$$/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -Sn; env | grep -v ^_='
    ulimit -Sn 200
    local odd=(env --ignore-signal=CHLD --ignore-signal=HUP --block-signal=USR1)
    "${odd[@]}" bash -c "$look" >plain <&-
    "${odd[@]}" profctl sample record -o out.rec -- bash -c "$look" >sampled <&-
    diff plain sampled
}

@test "signals that the command handles reach it, also those sent to profctl" {
    run -0 record own.rec -- bash -c 'trap "echo caught" SEGV; kill -SEGV $$; echo on'
    equal "${lines[0]} ${lines[1]}" 'caught on'
    equal "$(query .crashes own.rec)" '[]'

    profctl sample record -o sent.rec -- bash -c \
        'trap "touch reloaded" USR1; trap "exit 7" TERM; touch ready; while :; do sleep 0.02; done' 3>&- &
    started+=($!)
    eventually test -e ready
    kill -USR1 "${started[0]}"
    eventually test -e reloaded
    kill -TERM "${started[0]}"
    local status=0
    wait "${started[0]}" || status=$?
    started=()
    equal "$status" 7
    [ -s sent.rec ]
}

@test "job control stops the command and profctl, and both go on afterwards" {
    local option command
    for option in --frame-pointers --no-crash-trace; do
        rm -f pid go
        set -m # a process group of its own, in which stop signals are not discarded
        profctl sample record -o out.rec "$option" -- \
            bash -c 'echo $$ >pid; until [ -e go ]; do :; done' 3>&- &
        set +m
        started=($!)
        eventually test -s pid
        command=$(cat pid)
        started+=("$command")
        kill -TSTP "${started[0]}"
        eventually in_state "${started[0]}" T
        in_state "$command" Tt
        kill -CONT "${started[0]}"
        eventually in_state "$command" R

        kill -STOP "$command"
        eventually in_state "$command" Tt
        touch go
        sleep 0.1
        in_state "$command" Tt
        kill -CONT "$command"
        wait "${started[0]}"
        started=()
    done
}

@test "the command outlives a recorder that is killed" {
    profctl sample record -o out.rec -- \
        sh -c 'touch ready; until [ -e go ]; do sleep 0.02; done; touch finished' 3>&- &
    eventually test -e ready
    kill -KILL $!
    wait $! || true
    touch go
    eventually test -e finished
}

@test "children, sanitized programs and --no-crash-trace leave ptrace free" {
    run -0 record out.rec -- sh -c 'grep TracerPid /proc/self/status; true'
    equal "${lines[0]}" $'TracerPid:\t0'
    run -139 record out.rec --no-crash-trace -- ./crash plain
    contains "$(profctl sample report out.rec)" 'died of SIGSEGV; its stack was not captured'
    gcc -O2 -fsanitize=address "$SAMPLES/split.c" -o checked
    record out.rec -- env ./checked 10
}

@test "lost samples are reported" {
    run -0 record lost.rec -F 10000 --no-crash-trace -- \
        sh -c 'kill -STOP $PPID; ./split 1500; kill -CONT $PPID'
    contains "$output" 'samples were lost'
    between "$(query .lost lost.rec)" 300 1000000
    contains "$(profctl sample report lost.rec)" 'more were lost'
}

@test "an ordinary user can sample, with little memory to lock" {
    cp "$PROFCTL_BUILD/bin/profctl" .
    go_public
    chmod 777 .
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] ||
        unavailable "kernel.perf_event_paranoid keeps users from sampling"
    ulimit -l 64
    as_user 65534 ./profctl sample record -o split.rec -- ./split 1000
    equal "$(query '.functions[0].name' split.rec)" heavy
    run -139 as_user 65534 ./profctl sample record -o crash.rec -- ./crash plain
    contains "$(own_frames crash.rec)" "$(faulting_frames)"

    ./split 100000000 3>&- &
    started+=($!)
    run -1 as_user 65534 ./profctl sample record -o other.rec --pid "${started[0]}" --duration 0.1
    contains "$output" "process ${started[0]}: not permitted: the process belongs to another user"
}

@test "a setuid command still changes its user" {
    cp "$PROFCTL_BUILD/bin/profctl" .
    go_public
    chmod 777 .
    install -m 4755 -o 65533 "$(command -v id)" id
    [ "$(as_user 65534 env ./id -u)" = 65533 ] || unavailable "setuid programs do not work in /tmp"
    equal "$(as_user 65534 ./profctl sample record -o out.rec -- ./id -u)" 65533
    run -0 as_user 65534 ./profctl sample record -o out.rec -- env ./id -u
    contains "$output" 'use --no-crash-trace'
}

@test "when sampling cannot work, the cause is named and the command is not run" {
    run -1 record out.rec -F 1000000 -- touch ran
    contains "$output" kernel.perf_event_max_sample_rate
    run -1 record missing/out.rec -- touch ran
    contains "$output" 'missing/out.rec: No such file'
    run -1 record . -- touch ran
    contains "$output" 'Is a directory'
    run -1 record out.rec --pid 2147483647
    contains "$output" 'no such process'
    ASAN_OPTIONS=detect_leaks=0 run -1 strace -o /dev/null -e inject=perf_event_open:error=EACCES \
        profctl sample record -o out.rec -- touch ran
    grep -E 'perf_event_paranoid|seccomp' <<<"$output"
    [ ! -e ran ]
    [ ! -e out.rec ]
}

@test "wrong usage" {
    run -2 profctl sample record -- true
    run -2 record out.rec
    run -2 record out.rec --pid $$ -- true
    run -2 record out.rec -F 0 -- true
    run -2 record out.rec --stack-size 70000 -- true
    run -2 record out.rec --duration 1 -- true
    run -2 profctl sample report
    run -2 profctl sample report --by colour out.rec
    run -2 profctl sample report --folded --json out.rec
}
