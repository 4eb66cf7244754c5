# shellcheck shell=bash
# Shared by the tests of sampling.

export SAMPLES=$FIXTURES/sample

# record FILE ARGUMENT...
record() {
    profctl sample record -o "$@"
}

# query FILTER REPORT-ARGUMENT...
query() {
    profctl sample report --json "${@:2}" | jq -rc "$1"
}

# percent FUNCTION FILE...: its share of the samples.
percent() {
    query "100 * ([.functions[] | select(.name == \"$1\") | .self] | add // 0) / .samples" "${@:2}"
}

# between VALUE LOW HIGH
between() {
    jq -en "$1 >= $2 and $1 <= $3" >/dev/null && return
    echo "expected $1 to be from $2 to $3" >&2
    return 1
}

# line_of MARK FILE: the line of a fixture that ends with this comment.
line_of() {
    grep -nE "(/\*|//|--) $1( \*/)?$" "$SAMPLES/$2" | cut -d : -f 1
}

# eventually COMMAND...: retries for up to a minute.
eventually() {
    local try
    for ((try = 0; try < 3000; try++)); do
        if "$@"; then return; fi
        sleep 0.02
    done
    echo "never happened: $*" >&2
    return 1
}

# in_state PID LETTERS
in_state() {
    grep -q "^State:.[$2]" "/proc/$1/status"
}

# is_sampling PID: a recorder has attached, and waits for samples.
is_sampling() {
    grep -q perf_event "/proc/$1/maps" && grep -q poll "/proc/$1/wchan"
}
