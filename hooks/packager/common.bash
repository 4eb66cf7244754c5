# shellcheck shell=bash
# Shared by the hooks of dpkg-buildpackage, makepkg and rpmbuild. makepkg sources it into its own
# shell, hence the prefix on every name. No function's trouble may stop the build.
#
# profctl_tool is the process ID of the packaging tool, and profctl_build its build's folder.

profctl_program=${BASH_SOURCE[0]%/lib/profctl/*}/bin/profctl

profctl_hook() {
    "$profctl_program" hook "$@"
}

# profctl_choose_mode MODE: sets profctl_mode to the tool's own setting, else to PROFCTL_MODE.
# Fails if profctl has nothing to do. What `profctl evaluate` asks for overrides both.
profctl_choose_mode() {
    profctl_mode=${1:-${PROFCTL_MODE:-off}}
    [[ -z ${PROFCTL_REPLAY:-} ]] || profctl_mode=$PROFCTL_MODE
    [[ -x $profctl_program && ($profctl_mode != off || -n ${PROFCTL_REPLAY:-}) ]]
}

# profctl_status PID FIELD. Unlike `id` and `stat`, /proc is not deceived by fakeroot.
profctl_status() {
    local field value
    while read -r field value _; do
        [[ $field != "$2:" ]] || echo "$value"
    done <"/proc/$1/status"
}

# profctl_find_tool NAME: sets profctl_tool and profctl_command from the nearest such ancestor.
profctl_find_tool() {
    local pid=$PPID words skip
    while [[ $pid -gt 0 && -r /proc/$pid/cmdline ]]; do
        mapfile -d '' words <"/proc/$pid/cmdline"
        for skip in 0 1; do # a script's interpreter comes first
            if [[ /${words[skip]:-} == */"$1" ]]; then
                profctl_tool=$pid profctl_command=("${words[@]:skip}")
                return 0
            fi
        done
        pid=$(profctl_status "$pid" PPid)
    done
    return 1
}

# profctl_key PID: tells a process from earlier ones, and from those of other containers.
profctl_key() {
    local stat fields
    read -r stat 2>/dev/null <"/proc/$1/stat" || return
    read -ra fields <<<"${stat##*) }"
    echo "$(profctl_namespace)-$1-${fields[19]}"
}

profctl_namespace() {
    readlink /proc/self/ns/pid | tr -cd 0-9
}

# profctl_own_builds PREFIX: this user's build folders whose key starts so.
profctl_own_builds() {
    LD_PRELOAD='' find -H "${TMPDIR:-/tmp}" -maxdepth 1 -type d -name "profctl-build.$1*" \
        -uid "$(profctl_status $$ Uid)"
}

# Sets profctl_build to the folder that an earlier stage made; fails if there is none.
profctl_find_build() {
    profctl_build=$(profctl_own_builds "$(profctl_key "$profctl_tool").")
    [[ -n $profctl_build ]]
}

# A tool that is killed, or fails between two stages, cannot tell the hook.
profctl_sweep() {
    local profctl_build key pid
    while IFS= read -r profctl_build; do
        key=${profctl_build%.*} && key=${key##*.} && pid=${key#*-}
        [[ $(profctl_key "${pid%-*}") == "$key" ]] || profctl_end failed
    done < <(profctl_own_builds "$(profctl_namespace)-")
}

# profctl_is_build_variable NAME: the rest of the environment may hold secrets, and is not recorded.
profctl_is_build_variable() {
    case $1 in
    PATH | HOME | USER | LOGNAME | LANG | LC_* | TZ | TMPDIR | XDG_*_HOME | SOURCE_DATE_EPOCH) ;;
    CC | CXX | AR | LD | *FLAGS | PKG_CONFIG_* | LD_LIBRARY_PATH | CCACHE_DIR | DISTCC_HOSTS) ;;
    DEB_* | DH_* | DPKG_* | RPM_* | PROFCTL_CONFIG) ;;
    MAKEPKG_* | LIBRARY | PACMAN | PACKAGER | CARCH | BUILDDIR | PKGEXT | *DEST) ;;
    *) return 1 ;;
    esac
}

# profctl_begin FOLDER ROOT OPTION...: begins the build that profctl_command started in FOLDER.
# `profctl rebuild` begins and ends its own, which it names in PROFCTL_STAGE.
profctl_begin() {
    local recipe=("dir=$1" "uid=$(profctl_status $$ Uid)" "${profctl_command[@]/#/arg=}") entry
    local root=$2
    shift 2
    while IFS= read -rd '' entry; do
        ! profctl_is_build_variable "${entry%%=*}" || recipe+=("env=$entry")
    done <"/proc/$profctl_tool/environ"
    profctl_sweep
    profctl_build=$(mktemp -d --tmpdir "profctl-build.$(profctl_key "$profctl_tool").XXXXXX") ||
        return
    if [[ -n ${PROFCTL_STAGE:-} && -z ${PROFCTL_SESSION:-} ]]; then
        ln -s "$PROFCTL_STAGE" "$profctl_build/build"
        profctl_hook env "$profctl_build/build" --root "$root"
    else
        profctl_hook begin "$profctl_build/build" --mode "$profctl_mode" --root "$root" "$@" "${recipe[@]}"
    fi >/dev/null
}

# profctl_find_bundle FILE...: sets profctl_bundle to the option for the first that exists.
profctl_find_bundle() {
    local file
    profctl_bundle=()
    [[ -z ${PROFCTL_REPLAY:-} ]] || return 0 # `evaluate` is there to use the newer runs
    for file; do
        # shellcheck disable=SC2034
        [[ ! -e $file || ${#profctl_bundle[@]} -gt 0 ]] || profctl_bundle=(--bundle "$file")
    done
}

# Puts the compiler wrapper in the way of what this shell runs.
profctl_enter() {
    eval "$(profctl_hook env "$profctl_build/build")"
}

# profctl_installed IMAGE: sets profctl_mark to `instrumented`, `optimized` or nothing, and for the
# second profctl_percent. Fails only if the build is to fail, for the setting require_match.
profctl_installed() {
    local answer status=0
    # debhelper works on several packages at once.
    answer=$(flock "$profctl_build" "$profctl_program" hook installed "$profctl_build/build" "$1") ||
        status=$?
    # shellcheck disable=SC2034
    read -r profctl_mark profctl_percent <<<"$answer"
    [[ $status -ne 4 ]]
}

# profctl_end commit|failed [PACKAGE-FILE...]
profctl_end() {
    local step=$1
    shift
    [[ -L $profctl_build/build ]] || profctl_hook "$step" "$profctl_build/build" "${@/#/artifact=}"
    rm -rf "$profctl_build"
}
