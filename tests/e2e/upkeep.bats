#!/usr/bin/env bats
# Folding, ageing, gc and verify.
# bats file_tags=sanitize

load common
load compilers
load faults
load browser

run_files() {
    find "$PROFCTL_STORE/runs" -type f | wc -l
}

# pick() is called once for each of calc's rounds.
trained() {
    fixture calc
    profctl instrument -- make
    ./calc 600
    ./calc 400
}

# bats test_tags=families
@test "instrumenting again folds the old binary's runs, and readiness starts afresh" {
    trained
    cp calc old && make clean
    profctl instrument -- make
    equal "$(status_field state) $(status_field 'binaries[0].runs') $(run_files)" "instrumented 0 0"
    equal "$(max_count pick)" 1000
    ./old 7
    equal "$(max_count pick) $(status_field state)" "1007 instrumented"
    ./calc 3
    equal "$(max_count pick) $(status_field state)" "1010 ready"
}

@test "old counts halve for a new version, and those of the new one do not" {
    trained
    echo 'int added;' >>text.c && make clean
    profctl instrument -- make
    equal "$(max_count pick)" 500
    ./calc 100
    equal "$(max_count pick)" 600
    profctl optimize -- make
    profctl instrument -- make
    equal "$(max_count pick)" 600
}

@test "gc folds the runs of a binary that is gone, and leaves those of one that is there" {
    trained
    equal "$(profctl gc --json | jq .folded) $(run_files)" "0 1"
    rm calc
    equal "$(profctl gc --json | jq .folded) $(run_files)" "1 0"
    equal "$(max_count pick) $(status_field 'binaries[0].runs') $(status_field state)" "1000 2 ready"
    profctl verify
}

@test "gc drops the shapes and records that no recent build has" {
    echo 'int gone(int x) { return x ? 1 : 2; } int main(int n, char **v) { return gone(n) - 1; }' >a.c
    profctl instrument -- cc a.c
    ./a.out
    echo 'int main(void) { return 0; }' >a.c
    for _ in 1 2; do profctl instrument --clean 'rm a.out' -- cc a.c; done
    profctl gc
    equal "$(max_count gone)" 1
    profctl instrument --clean 'rm a.out' -- cc a.c
    ./a.out
    profctl gc
    equal "$(max_count gone)/$(max_count main)" /1
    equal "$(find "$PROFCTL_STORE/packages/app/units" "$PROFCTL_STORE/packages/app/builds" -type f | wc -l)" 4
    profctl verify
}

@test "gc keeps the store under its size at the cost of traces, never of counts" {
    trained
    keep_store
    echo "max_store_size = 1" >"$PROFCTL_CONFIG"
    run -0 profctl gc
    contains "$output" "exceed max_store_size"
    # A trace's size depends on the machine's speed, so the next limit is what is left without it.
    local least
    least=$(profctl gc --json | jq .bytes_after)
    equal "$(find "$PROFCTL_STORE" -path '*/traces/*' -type f) $(max_count pick)" " 1000"

    restore_store
    echo "max_store_size = $least" >"$PROFCTL_CONFIG"
    run -0 profctl gc --json
    equal "$(jq -r '"\(.bytes_after) \(.folded) \(.traces_dropped)"' <<<"$output")" "$least 1 1"
    equal "$(max_count pick)" 1000
}

every_run_counts_once() {
    equal "$(max_count pick)" 1000
    ./kept 5
    profctl gc
    equal "$(max_count pick) $(status_field 'binaries[0].runs') $(run_files)" "1005 3 0"
    profctl verify
}

@test "gc can be killed, or find the disk full, at any point" {
    trained
    mv calc kept
    keep_store
    kill_at_each_change restore_store every_run_counts_once profctl gc
    fill_disk_at_each_change restore_store every_run_counts_once profctl gc
}

@test "gc loses nothing when any one allocation fails" {
    [[ $PROFCTL_BUILD != */sanitized ]] || skip "ASan has its own allocator"
    trained
    mv calc kept
    keep_store
    gcc -shared -fPIC "$FIXTURES/programs/failing_malloc.c" -o failing.so
    local total step
    total=$(LD_PRELOAD=./failing.so profctl gc 2>&1 >/dev/null | sed -n 's/^allocations: //p')
    [ "$total" -gt 100 ]
    for ((step = 1; step <= total; step += total / 150 + 1)); do
        restore_store
        run env FAIL_ALLOCATION=$step LD_PRELOAD=./failing.so profctl gc
        equal "$step: $((status > 1)) $(max_count pick)" "$step: 0 1000"
    done
}

@test "verify names each damaged file" {
    trained
    mv calc kept
    profctl gc
    ./kept
    local file
    keep_store
    for file in "$PROFCTL_STORE"/packages/app/{profile,record,builds/1.log} \
        "$(find "$PROFCTL_STORE/packages/app/units" -type f | head -n 1)" "$PROFCTL_STORE"/runs/*/*.prof; do
        restore_store
        printf 'damage\n' | dd of="$file" bs=1 seek=3 conv=notrunc status=none
        run -1 profctl verify
        contains "$output" "$file: "
    done
}

@test "a store of format 1 opens whole" {
    cp -R "$FIXTURES/store-1" "$PROFCTL_STORE"
    profctl verify
    equal "$(max_count pick) $(status_field state) $(status_field 'binaries[0].runs')" "1005 ready 3"
    contains "$(profctl show app --commands)" "cc -O2 -Wall -Werror -c -o main.o main.c"
    fixture calc
    profctl optimize -- make
    equal "$(status_field matched)" 1
}

@test "show --html is one page of hot sources, hot functions and what matched" {
    need chromium
    trained
    sed -i 's/^    unsigned sum = 0;/&\n    if (divisor == 77)\n        puts("new");/' text.c
    profctl optimize -- make
    profctl show app --html page.html
    # shellcheck disable=SC2016
    run -0 browse page.html <<<'return ["lost", "sources", "functions"].map(id =>
        [...one(`#${id} tbody tr`).cells].pop().textContent.trim()).join(" ")'
    contains "$output" "checksum text.c checksum"
}
