#!/usr/bin/env bats
# A whole Gentoo system in auto mode: many kinds of package, the sandbox's paths, and failures.

load common
load compilers
load portage

# masquerade LAUNCHER: puts it where Portage looks for it, under the compiler's name.
masquerade() {
    mkdir -p "$EPREFIX_DIR/usr/lib/${1##*/}/bin"
    ln -s "$1" "$EPREFIX_DIR/usr/lib/${1##*/}/bin/$(gcc -dumpmachine)-gcc"
}

@test "portage: auto mode with --jobs, slots, multilib, an absolute CC, ccache and splitdebug" {
    need i686-linux-gnu-gcc ccache debugedit
    record_switches
    # shellcheck disable=SC2016
    make_conf PROFCTL_MODE=auto "CCACHE_DIR=$EPREFIX_DIR/var/tmp/ccache" \
        'CFLAGS="${CFLAGS} -g"' 'FEATURES="${FEATURES} ccache splitdebug"'
    masquerade "$(command -v ccache)"
    mkdir "$EPREFIX_DIR/etc/portage/env"
    echo CC=/usr/bin/gcc >"$EPREFIX_DIR/etc/portage/env/absolute.conf"
    echo "app-misc/calc absolute.conf" >"$EPREFIX_DIR/etc/portage/package.env"
    echo "dev-libs/text:2 multilib" >"$EPREFIX_DIR/etc/portage/package.use"
    profctl hooks install portage --root "$EPREFIX_DIR"
    emerge --jobs=2 dev-libs/text:1 dev-libs/text:2 =app-misc/calc-1 app-misc/data sys-apps/sandbox
    is_instrumented "$BIN/calc"
    [ -f "$EPREFIX_DIR/usr/lib/debug$BIN/calc.debug" ]
    compgen -G "$EPREFIX_DIR/var/tmp/ccache/?/stats" || compgen -G "$EPREFIX_DIR/var/tmp/ccache/?/?/stats"
    is_instrumented "$EPREFIX_DIR/usr/lib/libtext1.so"
    is_instrumented "$EPREFIX_DIR/usr/lib32/libtext2.so"
    equal "$(status_field 'binaries | length' dev-libs/text:1)" 2
    equal "$(status_field 'binaries | length' dev-libs/text:2)" 4
    equal "$(vdb app-misc/calc-1 CC)" /usr/bin/gcc
}

@test "portage: skipped packages are built plainly, and status says why" {
    equal "$(state app-misc/data)" skipped
    contains "$(status_field reason app-misc/data)" "compiles nothing"
    is_plain "$BIN/sandbox"
    contains "$(profctl status sys-apps/sandbox)" "skipped (it is on the default list"
    run -0 profctl evaluate --pretend
    contains "$output" "compiles nothing"
}

@test "portage: an installed static library links without profctl, and its runs count (case 16)" {
    local sources=$EPREFIX_DIR/sources/calc
    equal "$(state dev-libs/text:2)" instrumented
    gcc -o native "$sources/selftest.c" "$EPREFIX_DIR/usr/lib/libtext2.a"
    i686-linux-gnu-gcc -static -o cross "$sources/selftest.c" "$EPREFIX_DIR/usr/lib32/libtext2.a"
    ./native
    equal "$(max_count classify dev-libs/text:2)" 1
    equal "$(state dev-libs/text:2)" ready
    equal "$(state dev-libs/text:1)" instrumented

    mkdir tree
    (cd tree && XDG_CACHE_HOME=$GENTOO/cache profctl instrument -- \
        gcc -o program "$sources/selftest.c" "$EPREFIX_DIR/usr/lib/libtext1.a" && ./program)
    equal "$(state dev-libs/text:1)" ready
}

# Prints what a trace shows to have been created, written to or removed.
written_paths() {
    sed -nE -e 's/.*open.*O_(WRONLY|RDWR|CREAT).* = [0-9]+<([^>]*)>.*/\2/p' \
        -e 's/.*(mkdir|unlink|rename|symlink|chmod|chown)[a-z2]*\(.*"(\/[^"]*)"[^"]*$/\2/p' \
        -e 's/.*(mkdir|unlink|rename|symlink|chmod|chown)[a-z2]*\(.*<([^>]*)>, "([^"/][^"]*)"[^"]*$/\2\/\3/p' \
        "$@" | sort -u
}

@test "portage: a tool that another package's build runs is trained, within sandbox.d (case 12)" {
    need strace
    local SANDBOX_WRITE ebuild=$GENTOO/repo/app-misc/user/user-1.ebuild
    # shellcheck source=/dev/null
    source "$EPREFIX_DIR/etc/sandbox.d/50profctl"
    TMPDIR=$EPREFIX_DIR/var/tmp strace --seccomp-bpf -ff -y -z -qq -o trace -e trace='/^(open|mkdir|unlink|rename|symlink|f?l?ch(mod|own))' \
        ebuild "$ebuild" merge
    equal "$(runs_of app-misc/calc calc)" 1
    equal "$(max_count step app-misc/calc)" 700
    is_instrumented "$BIN/user"
    written_paths trace.* >written
    grep -q "^$SANDBOX_WRITE/runs/.*/calc-.*\.prof$" written
    grep -q "^$SANDBOX_WRITE/packages/.*/record" written
    # Everything else is what Portage writes to in any merge.
    run -1 grep -v -e "^$SANDBOX_WRITE/" -e '^/dev/' -e '^/proc/' -e "^$EPREFIX_DIR/\(var\|etc\|usr\|lib\)" \
        -e "^$EPREFIX_DIR/*$" written
}

@test "portage: a build that fails only under profctl is built plainly, and stays so" {
    echo .note.profctl >"$EPREFIX_DIR/refused"
    run -0 profctl emerge --profile app-misc/fussy
    contains "$output" "app-misc/fussy failed under profctl"
    is_plain "$BIN/fussy"
    grep -q app-misc/fussy "$EPREFIX_DIR/var/lib/portage/world"
    equal "$(state app-misc/fussy)" skipped
    emerge app-misc/fussy
    contains "$(status_field reason app-misc/fussy)" "fails under profctl"
}

@test "portage: a build that fails anyway is not marked" {
    profctl reset app-misc/fussy
    echo classify >"$EPREFIX_DIR/refused"
    run -1 profctl emerge --profile --keep-going app-misc/fussy
    run -1 profctl status app-misc/fussy
}

@test "portage: evaluate goes on after failures, and takes overdue packages" {
    echo -fprofile-use >"$EPREFIX_DIR/refused"
    emerge app-misc/fussy
    "$BIN/fussy"
    rm "$GENTOO/repo/dev-libs/text/text-1.ebuild"
    printf '[package app-misc/*]\nmax_instrumented_days = 0\n' >"$PROFCTL_CONFIG"
    contains "$(profctl status app-misc/user)" "warning: instrumented for"
    run -1 --separate-stderr profctl evaluate --json
    equal "$(jq -r '.packages[] | select(.result != "left") | .name + " " + .result' <<<"$output")" \
        "app-misc/calc optimized
app-misc/fussy plain
app-misc/user plain
dev-libs/text:1 failed
dev-libs/text:2 optimized"
    is_optimized "$BIN/calc"
    is_plain "$BIN/fussy"
    is_plain "$BIN/user"
    is_optimized "$EPREFIX_DIR/usr/lib/libtext2.so"
    is_plain "$EPREFIX_DIR/usr/lib32/libtext2.so"
    run -1 grep -q profctl "$EPREFIX_DIR/usr/lib/libtext2.a"
    equal "$(state dev-libs/text:1)" ready
}

@test "portage: with distcc enabled the profile is still applied" {
    rm "$EPREFIX_DIR/etc/portage/package.env"
    # Like a remote machine, it cannot see a profile.
    printf '#!/bin/sh\ncase "$*" in *-fprofile-use*) exit 1 ;; esac\nexec /usr/bin/gcc "$@"\n' >distcc
    chmod 755 distcc
    masquerade "$GENTOO/distcc"
    rm "$BIN/calc"
    # shellcheck disable=SC2016
    make_conf 'FEATURES="${FEATURES} -ccache distcc"'
    run -0 emerge =app-misc/calc-1
    [[ $output != *"no masquerade"* ]]
    is_optimized "$BIN/calc"
    equal "$(status_field matched app-misc/calc)" 1
}

@test "portage: an ebuild with its own pgo flag is left alone" {
    USE=pgo emerge "=app-misc/calc-1"
    is_plain "$BIN/calc"
    contains "$(status_field reason app-misc/calc)" "pgo USE flag"
}

@test "portage: the hook does nothing once profctl has been removed" {
    rm -r "$GENTOO/profctl"
    run -0 emerge app-misc/user
    is_plain "$BIN/user"
    [[ $output != *profctl* ]]
}
