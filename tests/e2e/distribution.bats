#!/usr/bin/env bats
# shellcheck disable=SC2154
# The whole cycle on a user's machine, with real apt, pacman and dnf.

load common
load packagers
load distribution
load survey

# Its state, and which build of which version is installed.
standing() {
    profctl status steps --json | jq -r '.packages[0] | "\(.state) \(.installed_build) \(.installed_version)"'
}

use() {
    LD_LIBRARY_PATH=$root/usr/lib as_user 61001 "$root/usr/bin/steps" 1000
}

code() {
    objdump -d "$root/usr/lib/libsteps.so.1" | cksum
}

# whole_cycle MANAGER VERSION UPDATE
whole_cycle() {
    machine "$1"
    local theirs ours
    theirs=$(code)
    profctl rebuild --install steps
    equal "$(standing)" "instrumented last $2"
    run -1 profctl doctor "$root/usr/bin/steps"
    equal "$(use)" 59542

    run -0 --separate-stderr profctl evaluate
    contains "$output" "100.0%  installed"
    profctl doctor "$root"/usr/{bin,lib}/*steps*
    ours=$(code)
    [ "$ours" != "$theirs" ]
    upgrade
    equal "$(standing) $(code) $(use)" "optimized last $2 $ours 59542"

    publish 2
    upgrade
    equal "$(installed_version) $(code)" "$3 $theirs"
    equal "$(standing)" "optimized foreign $3"
    contains "$(profctl status steps)" "run 'profctl evaluate'"
    profctl evaluate
    equal "$(standing) $(code)" "optimized last $3 $ours"
    grep -q 'release 2' "$root/usr/bin/steps"

    profctl restore steps
    profctl evaluate
    equal "$(standing) $(installed_version) $(code)" "skipped foreign $3 $3 $theirs"
    equal "$(profctl show steps --json | jq '.functions[] | select(.name == "main") | .max_count')" 1000
    equal "$(leftovers)" ""
}

@test "apt: train, optimise, survive an upgrade, yield to a security update, and go back" {
    whole_cycle debian 1.0-1 1.0-1+deb12u2
    equal "$(apt-mark showauto steps)" steps
}

@test "pacman: train, optimise, survive an upgrade, yield to an update, and go back" {
    whole_cycle makepkg 1.0-1 1.0-2
}

@test "dnf: train, optimise, survive an upgrade, yield to an update, and go back" {
    whole_cycle rpm 1.0-1.fc39 1.0-2.fc39
}

# bats test_tags=long
@test "apt: nothing changes until asked, and a build never replaces a newer version" {
    machine debian
    run -1 profctl rebuild nonesuch
    contains "$output" "no installed package 'nonesuch'"
    run -1 profctl rebuild steps
    contains "$output" "Unmet build dependencies: build-essential"
    apt-get -y install build-essential
    if ! id profctl-build; then
        run -1 env -u SUDO_UID profctl rebuild steps
        contains "$output" "root builds no package itself"
    fi

    profctl rebuild steps
    equal "$(standing) $(installed_version)" "instrumented foreign 1.0-1 1.0-1"
    contains "$(profctl status steps)" "'profctl evaluate --install'"
    local ours later
    ours=$(dpkg-deb -f "$PROFCTL_STORE"/packages/steps/built/steps_*.deb Version)
    for later in 1.0-1+b1 1.0-1+deb12u1 1.0-1.1 1.0-1ubuntu0.1 1.0-1build1 1.0-2; do
        dpkg --compare-versions "$ours" lt "$later"
    done
    cp -a "$PROFCTL_STORE" "$base/waiting"
    profctl evaluate --install
    equal "$(standing) $(installed_version)" "instrumented last 1.0-1 $ours"

    publish 2
    upgrade
    rm -r "$PROFCTL_STORE" && mv "$base/waiting" "$PROFCTL_STORE"
    profctl evaluate --install
    equal "$(standing)" "instrumented last 1.0-1+deb12u2"
    grep -q 'release 2' "$root/usr/bin/steps"
}

# bats test_tags=long
@test "apt: when the optimised build fails, the distribution's build replaces the instrumented one" {
    machine debian
    profctl rebuild --install steps
    use
    shim ar false
    profctl evaluate
    equal "$(standing) $(installed_version)" "skipped foreign 1.0-1 1.0-1"
    rm "$base/bin/ar"
    publish 2
    upgrade
    profctl evaluate
    equal "$(standing)" "optimized last 1.0-1+deb12u2"
}

# bats test_tags=long
@test "pacman: a user builds into a store of their own, and installs through sudo" {
    machine makepkg
    printf '#!/bin/sh\nshift\necho "$*" >>%s/sudo.log\nexec fakeroot "$@"\n' "$base" >"$base/bin/sudo"
    chmod 755 "$base/bin/sudo"
    builder profctl rebuild --install steps
    equal "$(standing)" "instrumented last 1.0-1"
    contains "$(cat "$base/sudo.log")" "pacman -U --noconfirm $PROFCTL_STORE/packages/steps/built/"
    equal "$(wc -l <"$base/sudo.log")" 1
}

# timer DAY: what the timer runs on that day, after a survey that saw only steps. Prints the result.
timer() {
    export PROFCTL_NOW=$((1800000000 + $1 * 86400))
    surveyed "$(today)" 9000 "$root/usr/bin/steps" steps
    sed -i "s/portage/$manager/" "$PROFCTL_STORE/survey/$(today)"
    profctl evaluate --json | jq -r '.packages[].result'
}

adaptive_cycle() {
    machine "$1"
    echo 'one_in = 2' >>"$PROFCTL_CONFIG"
    install -d "$PROFCTL_STORE/packages" && mkdir -m 1777 "$PROFCTL_STORE/runs" # as the survey does
    equal "$(timer 0)" ""
    export PROFCTL_MODE=adaptive
    equal "$(timer 0)" instrumented
    seq 300 | LD_LIBRARY_PATH=$root/usr/lib xargs -n 1 "$root/usr/bin/steps" >/dev/null
    equal "$(timer 1)" optimized
    run -1 profctl doctor "$root/usr/bin/steps"
    equal "$(timer 91)" optimized
    profctl doctor "$root"/usr/{bin,lib}/*steps*
    equal "$(timer 92)" left

    PROFCTL_MODE=off publish 2
    upgrade
    equal "$(timer 93) $(standing)" "optimized optimized last $2"
    profctl restore steps
    equal "$(timer 94) $(standing)" "left skipped foreign $2"
}

@test "apt: the adaptive mode trains a busy package, optimises it and follows its update" {
    adaptive_cycle debian 1.0-1+deb12u2
}

# bats test_tags=long
@test "pacman: the adaptive mode does the same" { adaptive_cycle makepkg 1.0-2; }
# bats test_tags=long
@test "dnf: the adaptive mode does the same" { adaptive_cycle rpm 1.0-2.fc39; }
