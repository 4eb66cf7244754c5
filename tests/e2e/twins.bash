# shellcheck shell=bash
# For tests of twins; load it after `common` and `compilers`.

# With one run in two, 40 runs all go one way once in 500,000,000,000 times.
TRIES=40

build_observer() {
    cp "$FIXTURES"/twin/* .
    profctl instrument --one-in 2 -- make -s "$@"
}

# copies COMMAND...: which copies took its runs, as the observer tells: "plain", "twin" or both.
copies() {
    for _ in $(seq "$TRIES"); do
        "$@" 2>&1 >/dev/null || echo failed
    done | sort -u | xargs
}

# looks_the_same COMMAND...: both copies take runs, and all the runs print the same.
looks_the_same() {
    : >copies.log
    for _ in $(seq "$TRIES"); do
        "$@" 2>>copies.log | cksum
    done >sums.log
    equal "$(sort -u copies.log | xargs)" "plain twin"
    equal "$(sort -u sums.log | wc -l)" 1
}

# repeat COMMAND...
repeat() {
    for _ in $(seq "$TRIES"); do
        "$@" >/dev/null || return
    done
}

has_twin() {
    [ -f "$1" ] || { echo "$1 is missing" >&3 && kill $$; }
    readelf -SW "$1" | grep -q '\.profctl\.twin'
}

# binary_field FIELD FILE-NAME [PACKAGE]
binary_field() {
    status_field "binaries[] | select(.path | endswith(\"/$2\")) | .$1" "${3:-app}"
}

# wait_for COMMAND...
wait_for() {
    for _ in $(seq 600); do
        ! "$@" || return 0
        sleep 0.05
    done
    return 1
}

# open_window [PACKAGE]: until close_window.
open_window() {
    profctl training window "${1:-app}" --seconds 100 2>window.log 3>&- &
    window=$!
    wait_for grep -q 'is open' window.log
}

close_window() {
    kill "$window"
    wait "$window"
    window=
}

teardown() {
    [ -z "${window:-}" ] || kill "$window"
    [ ! -e started ] || kill "$(cut -d ' ' -f 1 started)"
    [ -z "${public:-}" ] || rm -rf "$public"
}
