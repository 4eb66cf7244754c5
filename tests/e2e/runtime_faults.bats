#!/usr/bin/env bats
# Whatever happens to a writer, it costs at most that run, and the program does not notice.

load common
load compilers
load runtime
load faults

# The faulty run is there whole or not at all, beside the earlier ones, and the next one counts.
only_that_run_is_at_stake() {
    ./endings
    local now
    now=$(runs)
    ((now == earlier + 1 || now == earlier + 2))
    equal "$(calls)" $((20 * now))
}

unnoticed() {
    equal "$status:$output" 0:
    only_that_run_is_at_stake
}

killed() {
    equal "$status" 137
    only_that_run_is_at_stake
}

# Makes the file due for merging, by repeating its last record.
grow_run_file() {
    local file size
    file=$(run_files) size=$(stat -c %s "$file")
    ./endings
    tail -c +$((size + 1)) "$file" >record
    for _ in {1..12}; do
        cat record record >twice
        mv twice record
    done
    cat record >>"$file"
}

# in_each_state COMMAND...: with no file yet, with one to append to, and with one to merge down.
in_each_state() {
    build endings
    for step in true ./endings grow_run_file; do
        $step
        earlier=$(runs)
        keep_store
        "$@"
        restore_store
    done
    ./endings
    (($(stat -c %s "$(run_files)") < 4096))
    equal "$(calls)" $((20 * (earlier + 1)))
}

# bats test_tags=musl
@test "the writer is killed at every call that changes the store" {
    in_each_state kill_at_each_change restore_store killed ./endings
}

@test "the disk is full at every call that takes space" {
    in_each_state fill_disk_at_each_change restore_store unnoticed ./endings
}

@test "each of the writer's allocations fails" {
    in_each_state each_fault mmap MAP_NORESERVE error=ENOMEM restore_store unnoticed ./endings
}

@test "RLIMIT_FSIZE neither kills the program nor harms the file" {
    at_each_limit() {
        local size
        size=$(run_files | xargs -r stat -c %s)
        for limit in 0 400 "${size:-1}" $((size + 9)) $((size + 50)); do
            restore_store
            run prlimit --fsize="$limit" ./endings
            unnoticed
        done
    }
    in_each_state at_each_limit
}

@test "a stopped lock holder holds nobody up, and no run is lost" {
    build endings
    ./endings
    for lock in --exclusive --shared; do
        [ $lock = --exclusive ] || { rm "$PROFCTL_STORE"/runs/*/*.1.prof && grow_run_file; }
        earlier=$(runs)
        exec {held}<"$(run_files)"
        flock $lock "$held"
        for _ in 1 2 3; do
            timeout 60 ./endings {held}<&-
        done
        equal "$(runs)" $((earlier + 3))
        (($(run_files | wc -l) <= 2))
        exec {held}<&-
    done
}
