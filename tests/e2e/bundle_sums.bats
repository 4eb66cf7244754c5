#!/usr/bin/env bats
# Merging the bundles of machines that only run the programs, and have no record of the build.
# bats file_tags=sanitize

load common
load compilers
load sharing

# manifest_field BUNDLE KIND
manifest_field() {
    tar -xOf "$1" manifest | awk -v kind="$2" '$1 == kind { print $2 }'
}

three_machines() {
    instrument_calc
    contribute a 100
    contribute b 2000
    on c ./calc 10000
    contribute c 20000
}

# bats test_tags=families
@test "run files of one binary merge into one, which gives the profile that they give apart" {
    three_machines
    clone_store apart
    profctl merge -o all.bundle a.bundle b.bundle c.bundle
    equal "$(tar -tf all.bundle | grep -c ^runs/) $(manifest_field all.bundle runs)" "1 4"
    profctl import all.bundle
    on apart profctl import a.bundle b.bundle c.bundle
    equal "$(rounds) $(status_field runs) $(status_field state)" "32100 4 ready"
    profctl export app -o summed.bundle
    on apart profctl export app -o apart.bundle
    cmp summed.bundle apart.bundle
}

@test "each run in a sum counts once, in whatever order and steps it was made" {
    three_machines
    profctl merge -o all.bundle a.bundle b.bundle c.bundle
    profctl merge -o ba.bundle b.bundle a.bundle b.bundle
    profctl merge -o again.bundle c.bundle ba.bundle a.bundle
    cmp all.bundle again.bundle
    profctl import a.bundle
    profctl import all.bundle ba.bundle c.bundle
    equal "$(rounds)" 32100

    contribute a 7
    run -1 profctl merge -o twice.bundle all.bundle a.bundle
    contains "$output" "a.bundle: it partly overlaps"
    profctl merge -o later.bundle a.bundle b.bundle c.bundle
    profctl import later.bundle
    equal "$(rounds) $(status_field runs)" "32107 5"
}

@test "--normalize gives run files their weights within the sum" {
    three_machines
    clone_store apart
    profctl merge --normalize -o all.bundle a.bundle b.bundle c.bundle
    equal "$(tar -tf all.bundle | grep -c ^runs/) $(manifest_field all.bundle runs)" "1 4"
    profctl import all.bundle
    local machine
    for machine in a b c; do
        cp -a "$BATS_TEST_TMPDIR/apart" "$BATS_TEST_TMPDIR/only-$machine"
        on only-$machine profctl import $machine.bundle
        on only-$machine profctl export app -o translated-$machine.bundle
    done
    profctl merge --normalize -o exact.bundle translated-?.bundle
    [ "$(($(rounds) * 1000 / $(rounds exact.bundle)))" -ge 980 ]
    [ "$(($(rounds) * 1000 / $(rounds exact.bundle)))" -le 1020 ]
    profctl diff --json app exact.bundle | jq -e '.overlap > 0.98'
}

@test "run files of two binaries stay apart, and a bundle with no sum keeps the first format" {
    instrument_calc
    contribute a 100
    sed -i '$a int added(void) { return 1; }' text.c
    profctl instrument -- make -s
    contribute b 2000
    profctl merge -o all.bundle a.bundle b.bundle
    equal "$(tar -tf all.bundle | grep -c ^runs/) $(manifest_field all.bundle profctl-bundle)" "2 1"
}

@test "version 1.1 of the format still opens" {
    profctl merge -o copy.bundle "$FIXTURES/bundle/version-1.1.bundle"
    equal "$(manifest_field copy.bundle profctl-bundle) $(manifest_field copy.bundle runs)" "1.1 4"
    equal "$(tar -xOf copy.bundle --wildcards 'runs/*' | cksum)" \
        "$(tar -xOf "$FIXTURES/bundle/version-1.1.bundle" --wildcards 'runs/*' | cksum)"
}
