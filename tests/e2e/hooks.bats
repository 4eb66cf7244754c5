#!/usr/bin/env bats
# bats file_tags=sanitize
# Installing hooks, and the policy behind them, with the steps called as a hook's script calls them.

load common
load compilers

# build MODE [BEGIN-OPTION...]: builds and installs calc as app-misc/calc, and sets `decided`.
build() {
    rm -rf work image
    mkdir -p work image/bin
    cp -R "${sources:-$FIXTURES/programs/calc}/." work
    decided=$(profctl hook begin stage --manager portage -p app-misc/calc --version "${version:-1}" \
        --root work --mode "$@" atom=calc)
    (eval "$(profctl hook env stage)" && make -s -C work check >/dev/null)
    cp work/calc image/bin
    profctl hook installed stage image --pack pack
    profctl hook commit stage
}

state() {
    status_field state app-misc/calc
}

snapshot() {
    find "$@" -printf '%p %m\n' | sort
    find "$@" -type f -exec cksum {} + | sort
}

@test "hooks: removal leaves no trace, also of a repeated install" {
    mkdir -p root/etc/portage root/etc/tmpfiles.d
    echo 'post_src_install() { :; }' >root/etc/portage/bashrc
    local before
    before=$(snapshot root)
    profctl hooks install portage --root root
    (umask 077 && profctl hooks install portage --root root)
    equal "$(find root -type f ! -perm 644)" ""
    grep -qx "SANDBOX_WRITE=\"$PROFCTL_STORE\"" root/etc/sandbox.d/50profctl
    grep -q "^d \"$PROFCTL_STORE/runs\" 1777" root/etc/tmpfiles.d/profctl.conf
    [ -d "$PROFCTL_STORE/runs" ]
    profctl hooks remove portage --root root
    equal "$(snapshot root)" "$before"
    [ ! -e "$PROFCTL_STORE" ]
}

@test "hooks: a user's own package.bashrc file keeps its lines" {
    local list=root/etc/portage/profile/package.bashrc ending before
    mkdir -p "${list%/*}"
    for ending in $'\n' ''; do
        printf 'app-misc/foo mine.sh%s' "$ending" >"$list"
        chmod 640 "$list"
        before=$(snapshot root)
        profctl hooks install portage --root root
        equal "$(grep -v '^#' "$list" | sort)" $'*/* profctl.sh\napp-misc/foo mine.sh'
        profctl hooks remove portage --root root
        equal "$(snapshot root)" "$before"
    done
}

@test "hooks: someone else's file is neither replaced nor removed" {
    mkdir -p root/etc/sandbox.d
    echo mine >root/etc/sandbox.d/50profctl
    run -1 profctl hooks install portage --root root
    contains "$output" "50profctl: this file is not profctl's"
    profctl hooks remove portage --root root
    equal "$(find root -type f -exec cat {} +)" mine
    run -2 profctl hooks install apk
}

@test "hook: with no mode, nothing is written" {
    build ''
    equal "$decided" off
    [ ! -e "$PROFCTL_STORE" ]
    run -0 build sometimes
    contains "$output" "PROFCTL_MODE is 'sometimes'"
}

@test "hook: auto instruments, optimises, and instruments again once the profile is stale" {
    echo "min_runs = 2" >"$PROFCTL_CONFIG"
    build auto
    equal "$decided" instrument
    image/bin/calc 100
    contains "$(profctl evaluate --pretend)" "/bin/calc has run 1 of 2 times"
    image/bin/calc 100
    build auto
    equal "$decided $(state)" "optimize optimized"
    equal "$(max_count step app-misc/calc)" 200

    local sources=$PWD/changed
    cp -R "$FIXTURES/programs/calc" changed
    sed -i 's/checksum/digest/' changed/*.[ch]
    build auto
    equal "$decided $(state)" "optimize stale"
    build auto
    equal "$decided $(state)" "instrument instrumented"
}

@test "hook: a plain rebuild keeps the profile, and an explicit off keeps evaluate away" {
    build instrument
    image/bin/calc 100
    build ''
    run ! is_instrumented image/bin/calc
    equal "$(state) $(max_count step app-misc/calc)" "ready 100"
    build off
    equal "$(state)" skipped
    build auto
    equal "$decided" optimize
}

@test "hook: counts halve for a new upstream version, but not for a revision" {
    build instrument
    image/bin/calc 100
    version=1-r1 build instrument
    equal "$(max_count step app-misc/calc)" 100
    version=1.1 build instrument
    equal "$(max_count step app-misc/calc)" 50
}

@test "hook: train_on_tests counts the build's own runs" {
    echo "train_on_tests = yes" >"$PROFCTL_CONFIG"
    build instrument
    equal "$(state) $(max_count step app-misc/calc)" "ready 5000"
}

@test "hook: the skip setting adds to the default list, which a package's section can override" {
    decide() { profctl hook begin stage --manager portage --mode auto -p "$1"; }
    printf 'skip = games-*/* foo\n[package sys-libs/zlib]\nskip = no\n[package x/bar]\nskip = yes\n' \
        >"$PROFCTL_CONFIG"
    local name
    for name in sys-libs/glibc:2.2 dev-util/profctl games-rpg/quest x/foo:3 x/bar; do
        equal "$name $(decide $name)" "$name off"
    done
    equal "$(decide sys-libs/zlib) $(decide x/food)" "instrument instrument"
}

@test "hook: a bundle beside the recipe needs no store, and a damaged one is only warned of" {
    build instrument
    image/bin/calc
    profctl export app-misc/calc -o bundle
    rm -r "$PROFCTL_STORE"
    build auto --bundle bundle
    equal "$decided" optimize
    grep -q "^call.optimized" stage/build/log
    [ ! -e "$PROFCTL_STORE" ]
    truncate -s 40 bundle
    run -0 build auto --bundle bundle
    contains "$output" "building without bundle"
}

@test "hook: it stands back inside another profctl build" {
    run profctl instrument -- profctl hook begin stage --manager portage --mode auto -p inner
    equal "${lines[0]}" off
    [ ! -e stage ]
}

@test "hook: a failed build leaves no runs, and the installed version's record stays" {
    build instrument
    image/bin/calc 100
    profctl hook begin stage --manager portage -p app-misc/calc --version 2 --root work --mode instrument
    (eval "$(profctl hook env stage)" && make -s -B -C work check)
    profctl hook failed stage
    equal "$(status_field version app-misc/calc) $(status_field runs app-misc/calc)" "1 1"
    profctl hook removed app-misc/calc atom=another
    equal "$(state)" ready
}

@test "hook: a binary package's records of version 1 are read, and damaged ones refused" {
    profctl hook commit stage --pack "$FIXTURES/portage-formats/version-1.pack"
    equal "$(state)" instrumented
    equal "$(status_field 'binaries[0].path' app-misc/calc)" /bin/calc
    head -c 300 "$FIXTURES/portage-formats/version-1.pack" >short
    run -1 profctl hook commit other --pack short
    contains "$output" "short: damaged"
}

@test "evaluate: a package that is no longer installed is not merged again" {
    build instrument "vdb=$PWD/gone"
    image/bin/calc
    run -1 profctl evaluate calc
    contains "$output" "no longer installed"
    run -1 profctl evaluate nonesuch
}
