#!/usr/bin/env bats
# Profiles that pass between machines. Each store, with the prefix emptied, stands for one.

load common
load compilers
load portage

teardown() {
    [ -z "${server:-}" ] || kill "$server"
}

# become MACHINE: one with that store, and with nothing installed.
become() {
    rm -rf "$EPREFIX_DIR/var/db/pkg" "$BIN"
    export PROFCTL_STORE=$GENTOO/$1
    profctl hooks install portage --root "$EPREFIX_DIR"
}

@test "portage: an instrumented binary package records runs for its build host" {
    record_switches
    become host
    profctl emerge --profile --buildpkgonly =app-misc/calc-1
    [ ! -e "$BIN/calc" ]

    become client
    emerge --usepkgonly app-misc/calc
    is_instrumented "$BIN/calc"
    "$BIN/calc" 1200
    "$BIN/selftest"
    equal "$(runs_of app-misc/calc calc)" 1
    contains "$(profctl evaluate)" "built elsewhere"
    profctl export app-misc/calc -o client.bundle

    become host
    profctl import client.bundle
    equal "$(max_count step app-misc/calc)" 1200
    profctl evaluate
    equal "$(state app-misc/calc)" optimized
    [ ! -e "$BIN/calc" ]
}

@test "portage: an optimised binary package needs nothing of profctl" {
    profctl hooks remove portage --root "$EPREFIX_DIR"
    unset PROFCTL_STORE PROFCTL_CONFIG
    run -0 emerge --usepkgonly app-misc/calc
    [[ $output != *profctl* ]]
    is_optimized "$BIN/calc"
    run -1 bzgrep -i profctl "$EPREFIX_DIR/var/db/pkg/app-misc/calc-1/environment.bz2"
    "$BIN/calc"
}

@test "portage: three stores' runs, merged and published, optimise a fourth machine's first build" {
    need busybox curl
    local machine port=$((20000 + RANDOM % 10000))
    for machine in 1 2 3; do
        become "store$machine"
        profctl emerge --profile =app-misc/calc-1
        "$BIN/calc" "${machine}000"
        profctl export app-misc/calc -o "$machine.bundle"
    done
    profctl merge -o all.bundle 1.bundle 2.bundle 3.bundle
    profctl --store publisher import all.bundle
    profctl --store publisher publish site app-misc/calc
    until busybox httpd -f -p "127.0.0.1:$port" -h site 3>&- & server=$! && sleep 0.5 &&
        kill -0 "$server"; do port=$((port + 1)); done

    become fourth
    printf '[defaults]\nrepository = http://127.0.0.1:%s\n' "$port" >"$PROFCTL_CONFIG"
    # shellcheck disable=SC2016
    make_conf 'FEATURES="${FEATURES} network-sandbox"'
    run -0 env no_proxy=127.0.0.1 PROFCTL_MODE=auto emerge =app-misc/calc-1
    contains "$output" "profctl: optimize build"
    is_optimized "$BIN/calc"
    equal "$(status_field matched app-misc/calc)" 1
    equal "$(max_count step app-misc/calc)" 6000
    equal "$(run_file_count)" 0
}
