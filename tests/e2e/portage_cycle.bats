#!/usr/bin/env bats
# The life of one package under real Portage, with userpriv.

load common
load compilers
load portage

@test "portage: an instrumented merge is recorded, and the build's own runs are not use" {
    need_root
    record_switches
    make_conf 'USE="fast"' 'CALC_BASES="two"'
    cat >"$EPREFIX_DIR/etc/portage/bashrc" <<'END'
post_src_install() { touch "${ED}/usr/bin/from-bashrc"; }
END
    profctl hooks install portage
    run -0 profctl emerge --profile =app-misc/calc-1
    contains "$output" "profctl: instrument build"
    is_instrumented "$BIN/calc"
    is_instrumented "$BIN/selftest"
    contains "$(file "$BIN/calc")" ", stripped"
    [ -e "$BIN/from-bashrc" ]
    equal "$(state app-misc/calc)" instrumented
    equal "$(status_field 'binaries[].path' app-misc/calc | xargs)" "$BIN/calc $BIN/selftest"
    equal "$(run_file_count)" 0
    equal "$(stat -c %U "$PROFCTL_STORE"/runs/*)" daemon
    contains "$(command_lines app-misc/calc)" \
        "$(gcc -dumpmachine)-gcc -O2 -frecord-gcc-switches -DFROM_EBUILD -DFAST -DBASE=two -c -o main.o main.c"
    compgen -G "$PROFCTL_STORE/cache/$(id -u daemon)/runtime-*"
    command_lines app-misc/calc >first-commands
    profctl trace report app-misc/calc --json | jq -e '.events | length > 0'
    run -1 bzgrep -i 'profctl_session\|profctl-links\|libprofctl\|sconsflags' "$EPREFIX_DIR"/var/db/pkg/app-misc/calc-1/environment.bz2
}

@test "portage: two users' runs count, and evaluate declines while an executable has not run" {
    need_root
    (umask 077 && as_user 61001 env -i "$BIN/calc" 1000 && as_user 61002 env -i "$BIN/calc" 2000)
    equal "$(runs_of app-misc/calc calc)" 2
    equal "$(max_count step app-misc/calc)" 3000
    run -0 profctl emerge --profile-evaluate
    contains "$output" "waiting  $BIN/selftest has not run"
    run -3 profctl evaluate app-misc/calc
    run -2 profctl evaluate --force
    run -0 profctl evaluate --force --pretend --json app-misc/calc
    equal "$(jq -r '.packages[0].result' <<<"$output")" optimize
    is_instrumented "$BIN/calc"
}

@test "portage: --force rebuilds it, and the run files are folded in" {
    need_root
    run -0 profctl emerge --force-profile-evaluate app-misc/calc
    contains "$output" "profctl: app-misc/calc 1: optimized, 100.0% of the profile applied"
    equal "$(vdb app-misc/calc-1 PROFCTL_MATCHED)" "optimized 100.0%"
    is_optimized "$BIN/calc"
    equal "$(state app-misc/calc)" optimized
    equal "$(run_file_count)" 0
    equal "$(max_count step app-misc/calc)" 3000
}

@test "portage: evaluate repeats the first build after the configuration has changed" {
    need_root
    profctl emerge --profile --oneshot =app-misc/calc-1
    local answer
    answer=$("$BIN/calc" 4000)
    "$BIN/selftest"
    equal "$(state app-misc/calc)" ready
    cp "$EPREFIX_DIR/etc/portage/make.conf" make.conf.before
    make_conf 'CFLAGS="-O1"' 'CPPFLAGS="-DLATER"' 'CC="gcc"' 'USE="-fast"' 'CALC_BASES="ten"' \
        PROFCTL_MODE=off
    echo "app-misc/calc -fast" >"$EPREFIX_DIR/etc/portage/package.use"
    : >"$EPREFIX_DIR/var/lib/portage/world"
    run -0 --separate-stderr profctl evaluate
    contains "$output" "optimized   100.0%"
    is_optimized "$BIN/calc"
    is_optimized "$BIN/selftest"
    equal "$("$BIN/calc" 4000)" "$answer"
    equal "$(command_lines app-misc/calc)" "$(cat first-commands)"
    contains "$(vdb app-misc/calc-1 USE)" fast
    [ ! -s "$EPREFIX_DIR/var/lib/portage/world" ]
    equal "$(max_count step app-misc/calc)" 7000
    rm "$EPREFIX_DIR/etc/portage/package.use"
    cp make.conf.before "$EPREFIX_DIR/etc/portage/make.conf"
}

@test "portage: in auto mode a revision and a new version are optimised at once" {
    need_root
    mkdir "$EPREFIX_DIR/etc/portage/env"
    echo PROFCTL_MODE=auto >"$EPREFIX_DIR/etc/portage/env/pgo.conf"
    echo "app-misc/calc pgo.conf" >"$EPREFIX_DIR/etc/portage/package.env"
    local version
    for version in 1-r1 2; do
        rm "$BIN/calc"
        emerge "=app-misc/calc-$version"
        is_optimized "$BIN/calc"
        equal "$(status_field version app-misc/calc)" "$version"
        equal "$(state app-misc/calc)" optimized
        equal "$(status_field 'matched > 0.99' app-misc/calc)" true
    done
}

@test "portage: a new major version of the compiler instruments again" {
    need_root
    need gcc-11
    CC=gcc-11 emerge app-misc/calc
    is_instrumented "$BIN/calc"
    equal "$(state app-misc/calc)" instrumented
}

@test "portage: unmerging cleans up" {
    need_root
    "$BIN/calc"
    equal "$(run_file_count)" 1
    emerge --unmerge app-misc/calc
    equal "$(run_file_count)" 0
    equal "$(profctl status --json | jq '.packages | length')" 0
    equal "$(ls "$PROFCTL_STORE/packages")" ""
}
