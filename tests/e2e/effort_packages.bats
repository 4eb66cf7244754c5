#!/usr/bin/env bats
# shellcheck disable=SC2154
# Efforts under dpkg-buildpackage, makepkg and rpmbuild.

load common
load packagers
load effort

evaluates_at_max() {
    recipe "$1" steps
    install_hooks "$1"
    build instrument
    install_package
    expected=$(installed steps 20000)
    echo 'bench = true' >"$PROFCTL_CONFIG"
    run -0 profctl evaluate --effort max
    equal "$(field state) $(field effort)" "optimized max"
    # It lies below a scratch root, where evaluate does not look.
    contains "$output" "its bench was not timed: none of its binaries is installed here"
    equal "$(field measured)" null
    install_package
    equal "$(installed steps 20000)" "$expected"
    equal "$(has_bytecode "$base"/root/usr/lib/libsteps.* "$base/root/usr/bin/steps")" no
    equal "$(leftovers)" ""
}

# bats test_tags=long
@test "debian: evaluate at max installs no bytecode, and invents no gain" { evaluates_at_max debian; }
# bats test_tags=long
@test "makepkg: evaluate at max installs no bytecode, and invents no gain" { evaluates_at_max makepkg; }
@test "rpm: evaluate at max installs no bytecode, and invents no gain" { evaluates_at_max rpm; }
