#!/usr/bin/env bats
# shellcheck disable=SC2154
# Packages of dpkg-buildpackage, makepkg and rpmbuild carry their twins through stripping.

load common
load packagers

carries_its_twin() {
    recipe "$1" steps
    install_hooks "$1"
    echo 'one_in = 2' >"$PROFCTL_CONFIG"
    build auto
    is_marked
    equal "$(field one_in) $(field 'binaries | map(.path) | sort | join(" ")')" \
        "2 /usr/bin/steps /usr/lib/libsteps.so.1"
    install_package
    cc -o "$base/other" "$FIXTURES/packaging/steps/main.c" "$base/root/usr/lib/libsteps.a"
    for _ in $(seq 40); do
        equal "$(installed steps 1000)" 59542
    done
    runs=$(field 'binaries | map(.runs) | add')
    [ "$runs" -gt 0 ]
    [ "$runs" -lt 40 ]

    builder profctl evaluate
    equal "$(field state)" optimized
    profctl doctor "$(package_file)"
    equal "$(leftovers)" ""
}

@test "debian: a package carries its twin" { carries_its_twin debian; }
@test "makepkg: a package carries its twin" { carries_its_twin makepkg; }
@test "rpm: a package carries its twin" { carries_its_twin rpm; }
