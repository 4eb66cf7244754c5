#!/usr/bin/env bats
# A few of the random sequences that `make bench` runs by the thousand.

load common

@test "random sequences of builds, edits and kills keep the program, the files and status right" {
    local seed
    # Each pair of seeds has another generated build.
    for seed in 0 8 16 24 32 40 48 56 64 72; do
        "$PROJECT/tests/sequences/run" $seed 2
    done
}
