# shellcheck shell=bash
# Loaded by every end-to-end file. Each test gets its own folder, store and configuration.

bats_require_minimum_version 1.5.0
# shellcheck source=../tools.sh
source "$BATS_TEST_DIRNAME/../tools.sh"
export FIXTURES=$PROJECT/tests/fixtures

scratch_setup() {
    # Debian's jq serves too, but takes thirty times as long to start.
    export PATH=$PROFCTL_BUILD/bin:$PROFCTL_TOOLS/jq/bin:$PATH
    export HOME=$BATS_TEST_TMPDIR/home TMPDIR=$BATS_TEST_TMPDIR/tmp
    export PROFCTL_STORE=$BATS_TEST_TMPDIR/store PROFCTL_CONFIG=$BATS_TEST_TMPDIR/profctl.conf
    # Shared, so that the runtime is compiled once for each compiler.
    export XDG_CACHE_HOME=$PROFCTL_BUILD/tests/cache
    unset XDG_CONFIG_HOME PROFCTL_MODE CC CXX CFLAGS CXXFLAGS LDFLAGS
    mkdir -p "$HOME" "$TMPDIR" "$BATS_TEST_TMPDIR/app"
    : >"$PROFCTL_CONFIG"
    cd "$BATS_TEST_TMPDIR/app" || return
}

setup() {
    scratch_setup
}

# unavailable REASON: skips the test, except in CI, where nothing may be missing.
unavailable() {
    [ -n "${CI:-}" ] || skip "$1"
    echo "$1" >&2
    return 1
}

# need COMMAND...
need() {
    local tool
    for tool; do
        command -v "$tool" >/dev/null || unavailable "$tool is missing; run 'make setup check'"
    done
}

need_root() {
    [ "$(id -u)" -eq 0 ] || unavailable "only root can act as several users"
}

# go_public: moves the test, and its store, to a folder that other users can reach.
# The test's teardown removes $public.
go_public() {
    need_root
    need setpriv
    public=$(TMPDIR=/tmp mktemp -d)
    chmod 755 "$public"
    cp -R . "$public/app"
    cd "$public/app" || return
    export PROFCTL_STORE=$public/store
}

# as_user ID COMMAND...
as_user() {
    setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"
}

# equal ACTUAL EXPECTED
equal() {
    [ "$1" = "$2" ] && return
    printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2
    return 1
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
    return 1
}
