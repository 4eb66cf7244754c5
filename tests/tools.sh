# shellcheck shell=bash
# Where `make setup` puts the tools that Debian does not package, for tests and benchmarks.

PROFCTL_TOOLS=${PROFCTL_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/profctl-tools}
PROJECT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PROFCTL_BUILD=${PROFCTL_BUILD:-$PROJECT/build}
export PROFCTL_TOOLS PROJECT PROFCTL_BUILD

# compiler_command NAME [c++]: the command for gcc-11, gcc-12, gcc-newest, clang-14, clang-19 or
# clang-newest.
compiler_command() {
    local command=$1
    case $1 in
    gcc-newest) command=$PROFCTL_TOOLS/$1/bin/$(uname -m)-conda-linux-gnu-gcc ;;
    clang-newest) command=$PROFCTL_TOOLS/$1/bin/clang ;;
    esac
    if [ "${2:-}" = c++ ]; then
        sed -E 's/gcc(-[0-9]+)?$/g++\1/; s/clang(-[0-9]+)?$/clang++\1/' <<<"$command"
    else
        echo "$command"
    fi
}

# debian_source_files PACKAGE: prints the folder that holds the package's .dsc and tarballs,
# downloading them once. It uses a private list of sources, so the machine's own stays as it is.
debian_source_files() {
    local apt=$PROFCTL_TOOLS/apt dir=$PROFCTL_TOOLS/sources/$1 mirror
    local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o APT::Sandbox::User="$(id -un)")
    if ! compgen -G "$apt/lists/*Sources*" >/dev/null; then
        mkdir -p "$apt/lists/partial"
        # shellcheck disable=SC2016
        mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | head -n 1)
        echo "deb-src $mirror bookworm main" >"$apt/sources.list"
        apt-get "${options[@]}" update >&2 || return
    fi
    if [ ! -e "$dir/complete" ]; then
        mkdir -p "$dir"
        (cd "$dir" && apt-get "${options[@]}" source --download-only "$1" >&2) || return
        touch "$dir/complete"
    fi
    echo "$dir"
}

# debian_source PACKAGE DIR [DPKG-SOURCE-OPTION...]: unpacks the package, patched, as DIR.
debian_source() {
    local files
    files=$(debian_source_files "$1") || return
    dpkg-source -q --no-check --no-copy "${@:3}" -x "$files"/*.dsc "$2" >/dev/null
}

# instructions COMMAND...: how many instructions the command executes.
instructions() {
    valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=/dev/null "$@" 2>&1 >/dev/null |
        awk '/I +refs:/ { gsub(",", "", $NF); print $NF }'
}
