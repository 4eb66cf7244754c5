# shellcheck shell=bash
# For tests that drive real Portage; load it after `common` and `compilers`. The tests of a file
# share one prefix, and each goes on from where the one before it left off.

# gentoo_create: makes a prefix in GENTOO, a new folder that every user can reach, as a build user must.
# profctl is copied there too, and its store is beside the prefix.
gentoo_create() {
    local tools=$PROFCTL_TOOLS/portage program
    GENTOO=$(TMPDIR=/tmp mktemp -d)
    export GENTOO EPREFIX_DIR=$GENTOO/prefix
    chmod 755 "$GENTOO"
    /usr/bin/python3 -m venv --without-pip "$EPREFIX_DIR"
    tar -C "$tools" --exclude='pip*' --exclude='setuptools*' -c lib share etc | tar -C "$EPREFIX_DIR" -x
    for program in emerge ebuild portageq; do
        sed "1s|.*|#!$EPREFIX_DIR/bin/python3|" "$tools/bin/$program" >"$EPREFIX_DIR/bin/$program"
        chmod 755 "$EPREFIX_DIR/bin/$program"
    done
    mkdir -p "$GENTOO"/profctl/lib "$EPREFIX_DIR"/{etc/portage,var/tmp,sources}
    cp -R "$PROFCTL_BUILD/bin" "$GENTOO/profctl"
    cp -R "$PROFCTL_BUILD/lib/profctl" "$GENTOO/profctl/lib"
    cp -RL "$PROJECT/tests/fixtures/portage" "$GENTOO/repo"
    cp -R "$PROJECT/tests/fixtures/programs/calc" "$EPREFIX_DIR/sources"
    ln -s "$GENTOO/repo/profiles/p" "$EPREFIX_DIR/etc/portage/make.profile"
    printf '[gentoo]\nlocation = %s\nsync-type =\nsync-uri =\nauto-sync = no\n' "$GENTOO/repo" \
        >"$EPREFIX_DIR/etc/portage/repos.conf"
    cat >"$EPREFIX_DIR/etc/portage/make.conf" <<END
CHOST="$(gcc -dumpmachine)"
CFLAGS="-O2"
PORTAGE_TMPDIR="$EPREFIX_DIR/var/tmp"
DISTDIR="$EPREFIX_DIR/var/cache/distfiles"
PKGDIR="$EPREFIX_DIR/var/cache/binpkgs"
GENTOO_MIRRORS=""
CLEAN_DELAY=0
EMERGE_WARNING_DELAY=0
FEATURES="-news -sandbox -usersandbox -pid-sandbox -ipc-sandbox -network-sandbox"
FEATURES="\${FEATURES} -qa-unresolved-soname-deps -merge-sync"
END
    : >"$GENTOO/profctl.conf"
    chmod -R go+rX "$GENTOO"
}

# gentoo_enter: from here on, emerge and profctl are the prefix's. Root builds as the user daemon.
gentoo_enter() {
    unset CC CXX CFLAGS XDG_CACHE_HOME
    export PATH=$GENTOO/profctl/bin:$EPREFIX_DIR/bin:/usr/bin:/bin:/usr/sbin LANG=C.UTF-8 NO_COLOR=1
    export PROFCTL_STORE=$GENTOO/store PROFCTL_CONFIG=$GENTOO/profctl.conf HOME=$GENTOO TMPDIR=/tmp
    [ "$(id -u)" -ne 0 ] || export PORTAGE_USERNAME=daemon PORTAGE_GRPNAME=daemon
    BIN=$EPREFIX_DIR/usr/bin
    export BIN
    cd "$GENTOO" || return
}

# make_conf LINE...
make_conf() {
    printf '%s\n' "$@" >>"$EPREFIX_DIR/etc/portage/make.conf"
}

setup_file() {
    [ ! -x "$PROFCTL_TOOLS/portage/bin/emerge" ] || gentoo_create
}

setup() {
    need "$PROFCTL_TOOLS/portage/bin/emerge" scanelf
    gentoo_enter
}

teardown_file() {
    rm -rf "${GENTOO:-}"
}

state() {
    status_field state "$1"
}

# runs_of PACKAGE FILE-NAME
runs_of() {
    status_field "binaries[] | select(.path | endswith(\"/$2\")) | .runs" "$1"
}

run_file_count() {
    find "$PROFCTL_STORE/runs" -type f | wc -l
}

# command_lines PACKAGE: those of its last build, without profctl's own flags.
command_lines() {
    profctl show "$1" --commands --json | jq -r '.commands[] | .arguments | join(" ")' | sort
}

# vdb ENTRY FILE
vdb() {
    cat "$EPREFIX_DIR/var/db/pkg/$1/$2"
}

# is_optimized FILE: built with a profile and -frecord-gcc-switches, by GCC.
is_optimized() {
    ! is_instrumented "$1" && grep -q -e -fprofile-use "$1"
}

is_plain() {
    [ -f "$1" ] && ! is_instrumented "$1" && ! grep -q -e -fprofile-use "$1"
}

# record_switches: keeps the compiler's options in the installed files, for the two checks above.
record_switches() {
    make_conf 'CFLAGS="-O2 -frecord-gcc-switches"' 'PORTAGE_STRIP_FLAGS="--strip-unneeded"'
}
