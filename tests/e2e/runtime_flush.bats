#!/usr/bin/env bats
# Programs that never exit: `profctl flush`, and saving on a signal.

load common
load compilers
load runtime

# serve [PREFIX...]: starts ./server, whose process ID is then in $server.
serve() {
    rm -f requests answers
    mkfifo requests answers
    "$@" ./server <requests >answers 3>&- &
    server=$!
    end_with_the_test
    exec {requests}>requests {answers}<answers
    ask 0
}

ask() {
    local answer
    echo "$*" >&"$requests"
    read -r -t 60 -u "$answers" answer
    equal "$answer" ok
}

# ended STATUS: ends the server's input, unless it is dead already.
ended() {
    local status=0
    exec {requests}>&-
    wait "$server" || status=$?
    started=()
    equal "$status" "$1"
}

# bats test_tags=compilers,sanitize,musl
@test "flushing again, forking and exiting count nothing twice" {
    build server -pthread
    serve
    ask 100
    equal "$(status_field state)" instrumented
    run -0 profctl flush app
    equal "$output" "server (process $server): flushed"
    calls_grew_by 100
    equal "$(status_field state)" ready

    equal "$(profctl flush --pid "$server" --json | jq -c .flushed)" \
        "[{\"pid\":$server,\"binary\":\"server\",\"new_counts\":false}]"
    ask 20
    profctl flush --pid "$server"
    calls_grew_by 20
    ask 3
    ask fork
    calls_grew_by 4
    ask 50
    profctl flush app
    calls_grew_by 50
    ask 7
    ended 0
    calls_grew_by 7
    equal "$(runs)" 1
    equal "$(run_files | wc -l)" 1
}

# bats test_tags=families
@test "flushes that race with counting, saving and each other keep the total exact" {
    printf 'counters = atomic\n' >"$PROFCTL_CONFIG"
    build server -pthread
    serve
    ask spin 3000000
    for _ in 1 2; do
        (for _ in {1..25}; do profctl flush --pid "$server" >/dev/null; done) {requests}>&- &
        end_with_the_test
    done
    for _ in {1..200}; do
        ask fork
    done
    wait "${started[1]}"
    wait "${started[2]}"
    ended 0
    equal "$(calls)" 3000200
    equal "$(runs)" 1
}

@test "a flush keeps the targets of indirect calls" {
    cat work.c >>server.c
    instrumented 'cc -O2 -c server.c && cc -o server server.o -pthread'
    serve
    for _ in {1..20}; do
        ask 100
    done
    profctl flush app
    kill -KILL "$server"
    ended 137
    profctl optimize -p app -- cc -O2 -c server.c -fdump-ipa-profile-all
    grep 'Indirect call -> direct call.*work_times' ./*.profile
}

# bats test_tags=musl
@test "a library, a deleted binary and a program under a filter are flushed" {
    instrumented 'cc -O2 -fPIC -shared -o libwork.so work.c
        cc -O2 -o server server.c ./libwork.so -pthread'
    serve
    rm server libwork.so
    ask 5
    ask filter
    calls_grew_by 5
    ask 30
    equal "$(profctl flush app --json | jq -c '[.flushed[].binary] | sort')" '["libwork.so","server"]'
    calls_grew_by 30
}

@test "a 32-bit program is flushed" {
    need i686-linux-gnu-gcc
    instrumented 'i686-linux-gnu-gcc -O2 -static -o server server.c work.c -pthread'
    serve
    ask 100
    profctl flush app
    calls_grew_by 100
    ask 1
    ended 0
    calls_grew_by 1
}

@test "a flush that cannot store leaves the counts with the program" {
    build server -pthread
    serve
    ask 100
    run -1 bash -c "set -o pipefail; prlimit --fsize=10 profctl flush app 2>&1 | cat"
    contains "$output" "server (process $server): $PROFCTL_STORE: "
    calls_grew_by 0
    ended 0
    calls_grew_by 100
}

@test "root stores another user's counts as that user's, and others are refused" {
    go_public
    build server -pthread
    serve
    ask user 61001
    ask 40
    cp -R "$PROFCTL_BUILD/bin" ..
    run -1 as_user 61002 env PROFCTL_CONFIG=/dev/null ../bin/profctl flush --pid "$server"
    contains "$output" 'not permitted'
    profctl flush app
    equal "$(calls)" 40
    equal "$(stat -c %u "$PROFCTL_STORE"/runs/61001/*.prof)" 61001
}

@test "flush says when there is nothing to flush" {
    build server -pthread
    serve env PROFCTL_STORE="$PWD/another"
    run -0 profctl flush app
    contains "$output" "no instrumented program of 'app' is running"
    profctl flush --pid "$server"
    equal "$(find another -name '*.prof' | wc -l)" 1
    run -1 profctl flush nonesuch
    contains "$output" "no package 'nonesuch'"
    run -1 profctl flush --pid $$
    contains "$output" 'holds no instrumented binary'
    ended 0
    run -1 profctl flush --pid "$server"
    contains "$output" 'no such process'
    run -2 profctl flush
    run -2 profctl flush app --pid $$
}

@test "by default, no signal is caught" {
    build server
    serve
    grep -qE '^SigCgt:\s*0+$' "/proc/$server/status"
    grep -qE '^Threads:\s*1$' "/proc/$server/status"
}

# bats test_tags=musl
@test "with save_on_signal, SIGTERM and SIGINT save and still kill" {
    printf '[package app]\nsave_on_signal = yes\n' >"$PROFCTL_CONFIG"
    build server -pthread
    for signal in 15 2; do
        serve env --default-signal
        ask 9
        kill -$signal "$server"
        ended $((128 + signal))
        calls_grew_by 9
    done

    serve env --ignore-signal=INT
    kill -INT "$server"
    ask chain
    kill -TERM "$server"
    ask 2
    ended 0
    calls_grew_by 2
}

# bats test_tags=long
@test "memcached is flushed under load and rebuilt, without a restart" {
    debian_source memcached source
    cd source
    profctl instrument -p app -- sh -c './configure -q CFLAGS=-O1 && make -s memcached'
    MEMCACHED_PORT_FILENAME=$PWD/port ./memcached -u "$(id -un)" -l 127.0.0.1 -p -1 -U 0 3>&- &
    end_with_the_test
    eventually grep -qs 'TCP INET' port
    exec {client}<>"/dev/tcp/127.0.0.1/$(awk '/TCP INET/ { print $3 }' port)"
    store_keys() {
        seq -f $'set key%g 0 0 5 noreply\r\nvalue\r' "$1" >&"$client"
        printf 'version\r\n' >&"$client"
        read -r -t 60 -u "$client" answer
        contains "$answer" VERSION
    }

    store_keys 20000
    profctl flush app
    equal "$(max_count process_update_command)" 20000
    store_keys 500
    profctl flush app
    equal "$(max_count process_update_command)" 20500
    profctl optimize -p app -- make -s memcached
    run ! is_instrumented memcached
    equal "$(status_field 'matched > 0.99')" true
    ./memcached --version
    store_keys 1
}
