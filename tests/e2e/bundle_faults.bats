#!/usr/bin/env bats
# import, killed or out of room at each step.

load common
load compilers
load sharing
load faults

# The store holds two imports, of 1 and 10 rounds. all.bundle covers both, with 100 rounds more, and
# has a run file of 1000.
setup_store() {
    instrument_calc
    clone_store a b
    contribute a 1
    contribute b 10
    profctl import a.bundle b.bundle
    contribute a 100
    contribute field 1000
    profctl merge -o all.bundle a.bundle b.bundle field.bundle
    keep_store
}

nothing_is_lost_or_doubled() {
    contains " 11 111 1111 " " $(rounds) "
    [ "$status" -ne 0 ] || equal "$(rounds)" 1111
    profctl import all.bundle
    equal "$(rounds)" 1111
    equal "$(find "$PROFCTL_STORE" -name '*.profile' | wc -l)" 2
    profctl verify
}

@test "import can be killed at every change to the store" {
    setup_store
    kill_at_each_change restore_store nothing_is_lost_or_doubled profctl import all.bundle
}

@test "import loses nothing on a full disk" {
    setup_store
    fill_disk_at_each_change restore_store nothing_is_lost_or_doubled profctl import all.bundle
}

remove_store() {
    rm -rf "$PROFCTL_STORE"
}

repeating_completes_it() {
    profctl import a.bundle
    equal "$(rounds) $(status_field state)" "5 ready"
}

@test "the first import into a new store can be killed at every change, and repeated" {
    on a instrument_calc
    contribute a 5
    kill_at_each_change remove_store repeating_completes_it profctl import a.bundle
}
