# shellcheck shell=bash
# Shared by the tests of recording traces. The package is always called app.

# use_fixture FOLDER
use_fixture() {
    cp -r "$FIXTURES/trace-record/$1/." .
}

# record COMMAND...: as the only stored build, so that no check can pass on an earlier one.
record() {
    rm -rf "$PROFCTL_STORE/packages/app/traces"
    profctl trace record -- "$@"
}

# report JQ-FILTER
report() {
    profctl trace report app --json | jq -r "$1"
}

# spans JQ-FILTER: applies the filter to the array of all spans of the latest build.
spans() {
    profctl trace merge app -o "$BATS_TEST_TMPDIR/merged.json" >/dev/null 2>&1
    jq -r "[.traceEvents[] | select(.ph == \"X\")] | $1" "$BATS_TEST_TMPDIR/merged.json"
}

# count NAME: how many spans have this name.
count() {
    spans "map(select(.name == \"$1\")) | length"
}

# tree_digest: the names and contents of all files below the current folder.
tree_digest() {
    find . -type f -print0 | sort -z | xargs -0 cksum
}

# same_when_traced COMMAND...: runs the command plainly and traced, from the same start. Its output
# and exit status and all the files that it leaves must be the same.
same_when_traced() {
    local way scratch=$BATS_TEST_TMPDIR
    # shellcheck disable=SC2016
    local command=(sh -c '"$@" >"$0.out" 2>"$0.err"; echo $? >>"$0.out"')
    rm -rf "$scratch/start"
    cp -a . "$scratch/start"
    for way in plain traced; do
        find . -mindepth 1 -delete
        cp -a "$scratch/start/." .
        if [ $way = plain ]; then
            "${command[@]}" "$scratch/$way" "$@"
        else
            record "${command[@]}" "$scratch/$way" "$@"
        fi
        tree_digest >>"$scratch/$way.out"
    done
    diff "$scratch/plain.out" "$scratch/traced.out"
    diff "$scratch/plain.err" "$scratch/traced.err"
}
