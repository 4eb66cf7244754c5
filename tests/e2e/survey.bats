#!/usr/bin/env bats
# bats file_tags=sanitize
# Surveying a system of packages below a scratch root.
# shellcheck disable=SC2016

load common
load sample
load survey

teardown() {
    [ -z "${public:-}" ] || rm -rf "$public"
}

# A program that works by itself, and one that works in a library.
install_programs() {
    mkdir -p root/usr/{bin,lib}
    gcc -O2 "$SAMPLES/burn.c" -o root/usr/bin/burn
    gcc -O2 -shared -fPIC -DLIBRARY "$SAMPLES/burn.c" -o root/usr/lib/libburn.so
    gcc -O2 -DHOST "$SAMPLES/burn.c" "$PWD/root/usr/lib/libburn.so" -o root/usr/bin/host
}

# merged CATEGORY/NAME-VERSION SLOT FILE
merged() {
    mkdir -p "root/var/db/pkg/$1"
    echo "$2" >"root/var/db/pkg/$1/SLOT"
    echo "obj $3 0 0" >"root/var/db/pkg/$1/CONTENTS"
}

# survey_during WORK [COMMAND...]: prints a survey of the shell command; COMMAND runs the two.
survey_during() {
    alone "${@:2}" sh -c '"$0" survey --forever --root root --json &
        until ls -l /proc/$!/fd | grep -q signalfd && grep -q poll /proc/$!/wchan; do sleep 0.02; done
        survey=$!
        eval "$1"
        kill $survey && wait $survey' "${profctl:-profctl}" "$1"
}

names() {
    jq -r '[.packages[] | "\(.manager) \(.name)"] | join(", ")'
}

@test "survey: time goes to packages, libraries and short processes included" {
    need_sampling
    install_programs
    merged app-misc/burn-1 0/2 /usr/bin/burn
    merged dev-libs/burn-1-r1 3/3.1 /usr/lib/libburn.so
    merged app-misc/host-1 0 /usr/bin/host
    cp root/usr/bin/burn private-name
    survey_during 'root/usr/bin/host 3000; ./private-name 300
        for i in $(seq 30); do root/usr/bin/burn 20; done' >seen
    equal "$(names <seen)" "portage dev-libs/burn:3, portage app-misc/burn"
    between "$(jq '.cpu_seconds * .packages[0].cpu_share' seen)" 1.75 4.5
    equal "$(jq -r '.packages[0].files[0].path, .proc_seconds' seen | xargs)" "$PWD/root/usr/lib/libburn.so 0"

    # Files of no package are told only by their top folder.
    jq -e --arg top "/$(cut -d / -f 2 <<<"$PWD")/" 'any(.elsewhere[]; .path == $top)' seen
    run -1 grep -r private-name "$PROFCTL_STORE"
    contains "$(planned dev-libs/burn:3)" "train: "

    run -0 alone profctl survey --seconds 0.2 --root root
    contains "$output" "In 0.2 s of survey"
    equal "$(profctl plan --json | jq ".survey.seconds > $(jq .seconds seen) + 0.19")" true
}

@test "survey: dpkg's, pacman's and rpm's packages get the names that they are built under" {
    need_sampling
    need dpkg pacman rpm rpmbuild
    install_programs
    mkdir -p deb/{DEBIAN,usr/bin} arch/usr/bin root/var/lib/{dpkg,pacman}
    cp root/usr/bin/burn deb/usr/bin/of-dpkg
    printf '%s\n' 'Package: deb-bin' 'Source: deb-source (0.9)' 'Version: 1' 'Architecture: all' \
        'Maintainer: Test <test@example.org>' 'Description: test' >deb/DEBIAN/control
    dpkg-deb -b deb p.deb
    dpkg --root "$PWD/root" --log /dev/null -i p.deb

    cp root/usr/bin/burn arch/usr/bin/of-pacman
    printf '%s\n' 'pkgname = arch-bin' 'pkgbase = arch-base' 'pkgver = 1-1' 'arch = any' >arch/.PKGINFO
    tar -C arch -cf p.pkg.tar .PKGINFO usr
    printf '%s\n' '[options]' 'SigLevel = Never' >pacman.conf
    pacman --config pacman.conf --root root --dbpath root/var/lib/pacman --cachedir . --hookdir . \
        --logfile /dev/null --noconfirm -U p.pkg.tar

    printf '%s\n' 'Name: rpm-source' 'Version: 1' 'Release: 1' 'Summary: test' 'License: MIT' \
        '%description' '%package -n rpm-bin' 'Summary: test' '%description -n rpm-bin' '%install' \
        "install -D $PWD/root/usr/bin/burn %{buildroot}/usr/bin/of-rpm" '%files -n rpm-bin' \
        /usr/bin/of-rpm >p.spec
    rpmbuild --quiet -bb -D "_topdir $PWD/top" -D '__os_install_post %{nil}' -D '_build_id_links none' p.spec
    rpm --root "$PWD/root" --dbpath /var/lib/rpm --nodeps -i top/RPMS/*/*.rpm

    survey_during 'for name in dpkg pacman rpm; do root/usr/bin/of-$name 500; done' >seen
    equal "$(jq '.packages |= sort_by(.manager)' seen | names)" \
        "debian deb-source, makepkg arch-base, rpm rpm-source"
}

@test "survey: another file under a package's path is not that package's" {
    need_sampling
    install_programs
    merged app-misc/burn-1 0 /usr/bin/burn
    cp root/usr/bin/burn other
    survey_during 'unshare --mount sh -c "mount --bind other root/usr/bin/burn && root/usr/bin/burn 500"' >seen
    equal "$(names <seen)" ""
    jq -e 'any(.elsewhere[]; .path == "[containers and deleted files]")' seen
}

@test "survey: without the permission it reads /proc, and says what that misses" {
    need_sampling
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 0 ] || skip "every user may sample here"
    go_public
    install_programs
    merged app-misc/host-1 0 /usr/bin/host
    merged dev-libs/burn-1 0 /usr/lib/libburn.so
    local profctl=$public/profctl
    cp "$PROFCTL_BUILD/bin/profctl" "$profctl"
    install -d -o 61001 "$PROFCTL_STORE"
    PROFCTL_CONFIG=/dev/null survey_during 'root/usr/bin/host 60000 & work=$!
        until [ "$(cut -d " " -f 14 /proc/$work/stat)" -ge 50 ]; do sleep 0.05; done
        kill -STOP $work' setpriv --reuid 61001 --regid 61001 --clear-groups >seen 2>errors
    contains "$(cat errors)" "CAP_PERFMON"
    contains "$(cat errors)" "misses short processes"
    equal "$(names <seen)" "portage app-misc/host"
    between "$(jq '.cpu_seconds * .packages[0].cpu_share' seen)" 0.49 2
    contains "$(profctl plan)" "Read from /proc"

    # Root leaves nothing in this user's store that the user could not replace.
    rm -r "$PROFCTL_STORE/survey"
    alone profctl survey --seconds 0.1 --root root
    equal "$(find "$PROFCTL_STORE" ! -uid 61001)" ""
}

@test "survey: wrong usage is refused before anything is watched" {
    run -2 profctl survey --seconds 0
    run -2 profctl survey --seconds 5 --forever
    run -1 profctl survey --root missing
    contains "$output" "missing: not a folder"
}

@test "survey: old days are dropped, and a damaged one is named and skipped" {
    need_sampling
    mkdir root
    surveyed $(($(today) - 28)) 900 /bin/old app-misc/old
    surveyed $(($(today) - 20)) 900 /bin/new app-misc/new
    surveyed $(($(today) - 1)) 900 /bin/cut app-misc/cut
    sed -i '$d' "$PROFCTL_STORE/survey/$(($(today) - 1))"
    run -0 --separate-stderr profctl plan --json
    equal "$(names <<<"$output")" "portage app-misc/new"
    # shellcheck disable=SC2154
    contains "$stderr" "survey/$(($(today) - 1)): damaged"
    alone profctl survey --seconds 0.1 --root root
    [ ! -e "$PROFCTL_STORE/survey/$(($(today) - 28))" ]
    [ -e "$PROFCTL_STORE/survey/$(($(today) - 20))" ]
}
