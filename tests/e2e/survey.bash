# shellcheck shell=bash
# For tests of the survey and the plan.

# alone COMMAND...: in a PID namespace, where the rest of the machine's work has no names.
alone() {
    unshare --pid --fork --mount-proc "$@"
}

need_sampling() {
    need_root
    need unshare
    alone true || unavailable "no PID namespace can be made here"
}

# surveyed DAY [SECONDS PATH PACKAGE]...: as if a whole day's survey had seen that, under Portage.
surveyed() {
    local file=$PROFCTL_STORE/survey/$1
    shift
    mkdir -p "${file%/*}"
    printf 'profctl-survey\t1\nwatched\t86400000000\t0\n' >"$file"
    for ((; $#; )); do
        printf 'file\t%s000000\t%s\t%s\t%s\n' "$1" "$2" "${3:+portage}" "$3" >>"$file"
        shift 3
    done
    echo end >>"$file"
}

today() {
    echo $((${PROFCTL_NOW:-$(date +%s)} / 86400))
}

# planned PACKAGE: its action and the reason.
planned() {
    profctl plan --json 2>/dev/null |
        jq -r --arg name "$1" '.packages[] | select(.name == $name) | "\(.action): \(.reason)"'
}
