#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031
# Counts outlive failed builds, gc and a store that cannot be written to.
# bats file_tags=sanitize

load common
load compilers

trained() {
    fixture calc
    profctl instrument -- make
    ./calc 1000
}

@test "failed builds neither age nor push out the counts, nor the records of a binary in use" {
    trained
    cp calc ../installed
    local checksum try
    checksum=$(max_count checksum)
    for try in 1 2 3 4; do
        echo "int edit$try;" >>main.c
        echo 'a typing error' >>text.c
        run -2 profctl instrument --clean 'make clean' -- make
    done
    profctl gc
    equal "$(max_count pick) $(max_count checksum)" "1000 $checksum"
    ../installed 5
    equal "$(max_count pick)" 1005
}

@test "gc keeps the counts of sources that recent builds left out, and drops those of deleted ones" {
    trained
    local before
    before=$(max_count checksum)
    for _ in 1 2 3; do profctl instrument --clean 'make clean' -- make main.o; done
    profctl gc
    equal "$(max_count checksum)" "$before"
    rm text.c
    profctl gc
    equal "$(max_count checksum)/$(max_count pick)" /1000
}

@test "gc keeps the counts of unchanged functions in a source that was edited and has not run since" {
    trained
    sed -i '1i int added;' ./*.c
    sed -i '1s/int/static int __attribute__((used))/' ./*.c
    for _ in 1 2 3; do profctl instrument --clean 'make clean' -- make; done
    profctl gc
    equal "$(max_count pick)" 500
    profctl optimize --force -- make
    equal "$(status_field matched)" 1
}

# Root ignores a file's mode unless it gives up that right.
bound_by_modes() {
    if [ "$(id -u)" -eq 0 ]; then setpriv --bounding-set=-dac_override "$@"; else "$@"; fi
}

@test "a read-only store reports and exports its folded runs too, and each counts once" {
    trained
    profctl instrument --clean 'make clean' -- make
    ./calc 7
    chmod -R a-w "$PROFCTL_STORE"
    run bound_by_modes sh -c 'profctl status --json >status.json &&
        profctl export app -o first.bundle && profctl export app -o second.bundle'
    chmod -R u+w "$PROFCTL_STORE"
    equal "$status $(jq '.packages[0].runs' status.json)" "0 2"
    contains "$output" "is read-only"
    export PROFCTL_STORE=$BATS_TEST_TMPDIR/elsewhere
    profctl import first.bundle
    profctl import second.bundle
    equal "$(max_count pick)" 1007
}

@test "a record keeps the rows of a later release" {
    trained
    local record=$PROFCTL_STORE/packages/app/record row=$'from-the-future\tone\\ttwo\t\tthree'
    ROW=$row awk '$0 == "end" { print ENVIRON["ROW"] } 1' "$record" >edited
    cp edited "$record"
    profctl optimize -- make
    equal "$(grep from-the-future "$record")" "$row"
    equal "$(cut -f 1 "$record" | grep -v -e ^build -e ^binary | sort | uniq -d)" ""
}
