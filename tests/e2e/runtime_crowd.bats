#!/usr/bin/env bats
# The short form of tests/bench/crowd.bench.

load common
load compilers
load runtime
source "$PROJECT/tests/bench/crowd.sh"

@test "concurrent writers and gc give exact totals and a file of bounded size" {
    crowd_prepare
    crowd_writers 64 4000
}

@test "after random kills, every finished run is there" {
    crowd_prepare
    crowd_kills 200
}
