#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2034
# GCC's own package under dpkg-buildpackage, played by the miniature in tests/fixtures/bootstrap.

load common
load compilers
load packagers

# miniature VERSION: its source package, in the current folder.
miniature() {
    tool=debian package=gcc-${1%%.*} top=$PWD command=(dpkg-buildpackage -b -uc -us)
    cp -R "$FIXTURES/bootstrap" source
    cd source || return
    mkdir debian
    mv rules debian
    sed "s/steps/$package/; s/(1.0-1)/(1:$1-14)/" "$FIXTURES/packaging/debian/changelog" >debian/changelog
    sed "s/steps/$package/" "$FIXTURES/packaging/debian/control" >debian/control
    install_hooks debian
    mini=$base/root/usr/libexec/mini
}

@test "debian: GCC is bootstrapped unless the user asks; then it is rebuilt in one stage and optimised" {
    miniature "$(gcc -dumpfullversion)"
    build auto
    equal "$(cat gcc/history) $(field state)" 'bootstrapped skipped'

    printf '[package gcc-*]\nskip = no\n' >"$PROFCTL_CONFIG"
    DEB_BUILD_OPTIONS=nocheck build auto
    install_package
    equal "$(cat "$mini/history") $(field state)" 'one-stage instrumented'
    for program in cc1 cc1plus lto1; do
        is_instrumented "$mini/$program"
    done
    equal "$(nm "$mini/libtarget.a" | grep -c 'gcov\|profctl')" 0

    builder "$mini/xgcc" -O2 -c -o "$base/before.o" target.c
    equal "$(field state)" ready
    profctl evaluate
    install_package
    equal "$(cat "$mini/history") $(field state) $(field matched)" 'one-stage optimized 1'
    run ! is_instrumented "$mini/cc1"
    builder "$mini/xgcc" -O2 -c -o "$base/after.o" target.c
    cmp "$base/before.o" "$base/after.o"
}

@test "debian: another version of GCC than the one in use is bootstrapped plainly" {
    miniature 99.1.0
    printf '[package gcc-*]\nskip = no\n' >"$PROFCTL_CONFIG"
    build instrument
    equal "$(cat gcc/history) $(field state)" 'bootstrapped skipped'
    run ! is_instrumented gcc/cc1
}

@test "makepkg and rpm leave GCC alone, even when asked" {
    printf '[package gcc]\nskip = no\n' >"$PROFCTL_CONFIG"
    for manager in makepkg rpm; do
        equal "$(profctl hook begin stage --manager $manager --mode instrument -p gcc \
            --version "$(gcc -dumpfullversion)-1")" off
    done
}
