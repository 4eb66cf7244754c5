# shellcheck shell=bash
# Many writers on one run file. The tests use small numbers, and crowd.bench large ones.

# shellcheck source=generate.sh
source "$PROJECT/tests/bench/generate.sh"

# The program's file is due for merging at about 75 KiB, and writers wait for that at twice the size;
# the rest is for the 64 records that may be on their way by then.
CROWD_SIZE_LIMIT=$((256 * 1024))

# `crowd/program 2` runs part 0 and 2 of three; `crowd/program 1` also runs part 1.
crowd_prepare() {
    cc -O2 -o run-crowd "$PROJECT/tests/fixtures/runtime/crowd.c"
    generate_program crowd 3
    (cd crowd && profctl instrument -- make -s LDFLAGS=-static)
}

# crowd_counts PART: the counts of that part's first function, which every run adds to alike.
crowd_counts() {
    profctl show crowd --json |
        jq --arg name "step_$1_0" '[.functions[] | select(.name == $name) | .total_count] | add // 0'
}

crowd_runs() {
    profctl status crowd --json | jq '.packages[0].binaries[0].runs'
}

crowd_check() {
    test "${@:2}" || { echo "$1: expected ${*:2}" >&2 && return 1; }
}

# crowd_writers WRITERS RUNS
crowd_writers() {
    local crowd once largest=0 size turn=0
    crowd/program 1 >/dev/null
    once=$(crowd_counts 2)
    ./run-crowd "$1" $(($2 - 1)) crowd/program 1 &
    crowd=$!
    while kill -0 $crowd 2>/dev/null; do
        # Between two runs of gc, the writers have to keep the file small themselves.
        ((turn++ % 20)) || profctl gc >/dev/null
        size=$(find "$PROFCTL_STORE/runs" -ignore_readdir_race -name '*.prof' -printf '%s\n' |
            sort -n | tail -n 1)
        largest=$((size > largest ? size : largest))
        sleep 0.05
    done
    wait $crowd
    echo "$2 runs by $1 writers, with $(((turn + 19) / 20)) of gc; largest file $largest bytes"
    crowd_check runs "$(crowd_runs)" -eq "$2"
    crowd_check counts "$(crowd_counts 2)" -eq $((once * $2))
    crowd_check 'file size' "$largest" -le $CROWD_SIZE_LIMIT
    profctl verify >/dev/null
}

# crowd_kills KILLS: as many runs go on undisturbed beside them, and leave part 1 alone.
crowd_kills() {
    local bystanders finished saved before once counts_before
    before=$(crowd_runs) counts_before=$(crowd_counts 1)
    crowd/program 1 >/dev/null
    once=$(($(crowd_counts 1) - counts_before))
    ./run-crowd 1 "$1" crowd/program 2 &
    bystanders=$!
    finished=$(./run-crowd kill "$1" crowd/program 1)
    wait $bystanders
    saved=$(($(crowd_runs) - before - 1 - $1))
    echo "$1 kills: $finished runs finished first, and $((saved - finished)) killed ones had saved"
    crowd_check 'finished runs' "$saved" -ge "$finished"
    crowd_check counts "$(crowd_counts 1)" -eq $((counts_before + once * (saved + 1)))
    profctl verify >/dev/null
}
