# shellcheck shell=bash
# Sourced by every benchmark: a scratch folder and store, timing, and goals.

set -euo pipefail
# shellcheck source=../tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tools.sh"
unset MAKEFLAGS MAKELEVEL MFLAGS BUILD
SCRIPT=$(realpath "$0")
SCRATCH=$(mktemp -d)
export LC_ALL=C PATH=$PROFCTL_BUILD/bin:$PATH PROFCTL_STORE=$SCRATCH/store PROFCTL_CONFIG=/dev/null
cd "$SCRATCH"

missed=0
finish() {
    local status=$?
    rm -rf "$SCRATCH"
    exit $((status ? status : missed))
}
trap finish EXIT

# measure COMMAND...: prints wall seconds, CPU seconds and peak kilobytes. The command's own output
# is shown only if it fails.
measure() {
    "$PROFCTL_BUILD/tests/measure" "$@" 2>"$SCRATCH/measure.log" && return
    tail -n 30 "$SCRATCH/measure.log" >&2
    return 1
}

cpu_seconds() {
    measure "$@" | cut -d ' ' -f 2
}

# fingerprint FILE...: a number that changes with these files, this script and profctl's programs.
fingerprint() {
    cat "$PROFCTL_BUILD"/{bin/profctl,lib/profctl/profctl-cc} "$SCRIPT" "$@" | cksum | cut -d ' ' -f 1
}

CORE=$(taskset -cp $$ | sed 's/.*[ ,-]//')

# Confines this subshell to one core. Two that share it at the same time see the same noise.
share_one_core() {
    taskset -cp "$CORE" $BASHPID >/dev/null
}

# The median of the numbers on standard input.
median() {
    sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.4g\n", a / b }'
}

# goal WHAT VALUE at-most|at-least LIMIT
goal() {
    local verdict=ok
    if ! awk -v value="$2" -v way="$3" -v limit="$4" 'BEGIN {
        exit !(value ~ /^-?[0-9]/ && (way == "at-most" ? value <= limit : value >= limit)) }'; then
        verdict=MISSED missed=1
    fi
    printf '%-7s %s: %s (%s %s)\n' "$verdict" "$1" "$2" "${3/-/ }" "$4"
}
