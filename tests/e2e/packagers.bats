#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2030,SC2031,SC2016
# What holds for dpkg-buildpackage, makepkg and rpmbuild alike.

load common
load packagers

work_done() {
    instructions "$base/root/usr/bin/compress" -c "$base/text"
}

whole_cycle() {
    need valgrind
    recipe "$1" ncompress
    cat /usr/share/common-licenses/* >"$base/text"
    install_hooks "$1"
    export DEB_BUILD_OPTIONS=nocheck
    build ""
    install_package
    plain=$(work_done)
    [ ! -e "$PROFCTL_STORE/packages/ncompress" ]

    build auto
    is_marked
    run -1 profctl doctor "$(package_file)"
    contains "$output" usr/bin/compress
    equal "$(field state)" instrumented
    equal "$(field 'binaries[].path')" /usr/bin/compress
    install_package
    installed compress -c "$base/text" >"$base/expected"
    equal "$(field state)" ready

    # From another folder, and as root where the tests have it.
    cd /
    run -0 --separate-stderr profctl evaluate
    contains "$output" "$(package_file)"
    equal "$(find "$top" "$PROFCTL_STORE" ! -user "$(stat -c %U "$base")")" ""
    equal "$(field state) $(field matched)" "optimized 1"
    run ! is_marked
    profctl doctor "$(package_file)"
    install_package
    installed compress -c "$base/text" | cmp - "$base/expected"
    optimized=$(work_done)
    echo "# $1: $plain instructions plain, $optimized optimised" >&3
    [ "$optimized" -lt $((plain * 99 / 100)) ]
    equal "$(leftovers)" ""
}

@test "debian: instrument, install, use and evaluate" { whole_cycle debian; }
@test "makepkg: instrument, install, use and evaluate" { whole_cycle makepkg; }
@test "rpm: instrument, install, use and evaluate" { whole_cycle rpm; }

libraries() {
    recipe "$1" steps
    install_hooks "$1"
    build instrument
    equal "$(field state) $(field 'binaries[0].runs')" "instrumented 0"
    install_package
    equal "$(nm -D --defined-only -j "$base/root/usr/lib/libsteps.so.1")" steps
    cc -o "$base/root/usr/bin/other" "$FIXTURES/packaging/steps/main.c" "$base/root/usr/lib/libsteps.a"
    installed other 7
    run -0 builder profctl show steps --json
    [ "$(jq '.functions[] | select(.name == "steps") | .max_count' <<<"$output")" -ge 7 ]

    # Nothing of it is left in the next build.
    build off
    profctl doctor "$(package_file)"
}

@test "debian: tests are not use; libraries export nothing more, and link elsewhere" { libraries debian; }
@test "makepkg: tests are not use; libraries export nothing more, and link elsewhere" { libraries makepkg; }
@test "rpm: tests are not use; libraries export nothing more, and link elsewhere" { libraries rpm; }

tests_then_bundle() {
    printf '[package steps]\ntrain_on_tests = yes\n' >"$PROFCTL_CONFIG"
    recipe "$1" steps
    install_hooks "$1"
    export SOURCE_DATE_EPOCH=1767225600
    build auto
    equal "$(field state)" ready
    run -0 builder profctl trace report steps --json
    [ "$(jq '.events | length' <<<"$output")" -gt 0 ]
    builder profctl export steps --public -o "$base/steps.bundle"
    build auto
    equal "$(field state) $(field matched)" "optimized 1"
    install_package
    from_store=$(objdump -d "$base"/root/usr/{bin/steps,lib/libsteps.so.1})

    export PROFCTL_STORE=$base/absent
    mkdir "$base/elsewhere"
    cd "$base/elsewhere" || return
    recipe "$1" steps
    cp "$base/steps.bundle" "$bundle"
    build auto
    [ ! -e "$PROFCTL_STORE" ]
    install_package
    equal "$(objdump -d "$base"/root/usr/{bin/steps,lib/libsteps.so.1})" "$from_store"
    # The other two tools record the folder or the time in the package.
    [ "$1" != debian ] || cmp "$(package_file)" "$base"/work/steps_*.deb

    echo damaged >"$bundle"
    run -0 build auto
    contains "$output" profctl.bundle
    install_package
    [ "$(objdump -d "$base"/root/usr/{bin/steps,lib/libsteps.so.1})" != "$from_store" ]
}

@test "debian: train on the tests, then build from a bundle beside the recipe" { tests_then_bundle debian; }
# bats test_tags=long
@test "makepkg: train on the tests, then build from a bundle beside the recipe" { tests_then_bundle makepkg; }
@test "rpm: train on the tests, then build from a bundle beside the recipe" { tests_then_bundle rpm; }

# The hooks are installed too, and must stand back.
plain_auto() {
    recipe "$1" steps
    install_hooks "$1"
    PROFCTL_MODE=instrument builder profctl auto -p steps --train "$2" -- "${@:3}"
    equal "$(field state) $(field matched)" "optimized 1"
    profctl doctor "$(package_file)"
}

@test "auto runs dpkg-buildpackage" {
    plain_auto debian 'LD_LIBRARY_PATH=. ./steps 99' dpkg-buildpackage -b -uc -us
}

@test "auto runs debuild" {
    need debuild
    plain_auto debian 'LD_LIBRARY_PATH=. ./steps 99' debuild --no-lintian -b -uc -us
}

@test "auto runs makepkg" {
    plain_auto makepkg 'cd pkg/steps/usr && LD_LIBRARY_PATH=lib bin/steps 99' makepkg --nocheck
}

@test "auto runs rpmbuild, which deletes its tree" {
    plain_auto rpm 'bsdtar -xf *.rpm && LD_LIBRARY_PATH=usr/lib usr/bin/steps 99' \
        rpmbuild -bb --nocheck -D "_sourcedir $PWD" -D "_rpmdir $PWD" \
        -D '_rpmfilename %%{NAME}.rpm' steps.spec
}

@test "auto trains on the tests of a build that deletes its tree" {
    recipe rpm steps
    builder profctl auto -p steps --train true -- "${command[@]}"
    equal "$(field state) $(field matched)" "optimized 1"
}

failure_and_removal() {
    recipe "$1" steps
    mkdir "$system/etc/dpkg"
    echo 'compression-level=1' >"$system/etc/dpkg/buildpackage.conf"
    cp -R "$system" "$base/before"
    install_hooks "$1"
    install_hooks "$1"

    mkdir "$base/broken"
    ln -s /bin/false "$base/broken/ar"
    PATH=$base/broken:$PATH run ! build instrument
    equal "$(leftovers)" ""
    equal "$(builder profctl status --json | jq '.packages | length')" 0

    mv "$base/prefix" "$base/gone"
    run -0 build instrument
    [[ $output != *"No such file"* && $output != *"not found"*profctl* ]]
    mv "$base/gone" "$base/prefix"
    profctl doctor "$(package_file)"

    builder profctl hooks remove "$1" --root "$system"
    diff -r --no-dereference "$base/before" "$system"
}

@test "debian: a failed build, a missing profctl and removal leave no trace" { failure_and_removal debian; }
@test "makepkg: a failed build, a missing profctl and removal leave no trace" { failure_and_removal makepkg; }
@test "rpm: a failed build, a missing profctl and removal leave no trace" { failure_and_removal rpm; }

@test "debian: DEB_BUILD_OPTIONS chooses the mode, yet evaluate overrides it" {
    recipe debian steps
    install_hooks debian
    echo 'an old bundle, which evaluate has no use for' >"$bundle"
    SECRET_TOKEN=hunter2 DEB_BUILD_OPTIONS='parallel=1 profctl=instrument' builder dpkg-buildpackage -B -uc -us
    run -1 grep -r hunter2 "$PROFCTL_STORE"
    install_package
    installed steps 99
    builder profctl evaluate
    equal "$(field state)" optimized
}

@test "debian: debuild does not hide the mode or the store" {
    need debuild
    recipe debian steps
    install_hooks debian
    PROFCTL_MODE=instrument builder debuild --no-lintian -b -uc -us
    is_marked
    install_package
    installed steps 99
    builder profctl evaluate
    equal "$(field state)" optimized
}

@test "debian: Clang's libraries pass dpkg-gensymbols too" {
    need clang-14
    recipe debian steps
    install_hooks debian
    CC=clang-14 build instrument
    is_marked
    install_package
    installed steps 99
    builder profctl evaluate
    equal "$(field state) $(field matched)" "optimized 1"
}

@test "rpm: a published profile spares the instrumented build" {
    need curl
    recipe rpm steps
    install_hooks rpm
    build instrument
    install_package
    installed steps 99
    builder profctl publish "$base/published" steps
    echo "repository = file://$base/published" >"$PROFCTL_CONFIG"
    export PROFCTL_STORE=$base/another-store
    build auto
    equal "$(field state) $(field matched)" "optimized 1"
}

@test "rpm: the folder of a build that died between two stages goes with the next" {
    recipe rpm steps
    install_hooks rpm
    cp steps.spec good.spec
    echo /usr/bin/absent >>steps.spec
    run -1 build instrument
    [ -n "$(leftovers)" ]
    mv good.spec steps.spec
    build instrument
    equal "$(leftovers) $(field 'binaries[0].runs')" " 0"
}

@test "debian: the user's own rules-file still wins" {
    recipe debian steps
    mkdir "$system/etc/dpkg"
    echo 'rules-file=make MINE=yes -f debian/rules' >"$system/etc/dpkg/buildpackage.conf"
    install_hooks debian
    run -0 build off
    contains "$output" 'make MINE=yes -f debian/rules build'
}

@test "makepkg: BUILDENV opts in, options opt out, and evaluate does not install" {
    recipe makepkg steps
    install_hooks makepkg
    echo 'BUILDENV+=(profctl) PACMAN_AUTH=(env)' >>"$MAKEPKG_CONF"
    run -0 build "" -ci
    contains "$output" 'Installing package'
    is_marked
    install_package
    installed steps 99
    run -0 builder profctl evaluate
    [[ $output != *'Installing package'* ]]
    equal "$(field state)" optimized

    echo "options+=('!profctl')" >>PKGBUILD
    build instrument
    profctl doctor "$(package_file)"
}

@test "rpm: a macro opts in, and the user's own macros keep working" {
    recipe rpm steps
    install_hooks rpm
    printf '%s\n' '%_profctl_mode instrument' '%__spec_build_pre echo my-preamble; %{___build_pre}' \
        '%_build_pkgcheck_set /bin/echo my-check' >>"$HOME/.rpmmacros"
    run -0 build ""
    contains "$output" $'\nmy-preamble'
    contains "$output" $'\nmy-check'
    is_marked
    equal "$(field state) $(leftovers)" "instrumented "
}

@test "evaluate refuses a user's record that asks for a build as root" {
    need_root
    recipe debian steps
    install_hooks debian
    build instrument
    sed -i 's/uid=[0-9]*/uid=0/' "$PROFCTL_STORE"/packages/steps*/record
    install_package
    installed steps 99
    run -1 profctl evaluate
    contains "$output" 'built by user 0'
}
