#!/usr/bin/env bats
# What a farm's log and its packages say of the profile, and the setting require_match.
# shellcheck disable=SC2154 # `recipe` sets tool, top and bundle

load common
load packagers

recorded_share() {
    case $tool in
    debian) dpkg-deb -f "$(package_file)" Profctl | sed -n 's/^optimized \(.*\)%$/\1/p' ;;
    makepkg) bsdtar -xOf "$(package_file)" .PKGINFO | sed -n 's/^provides = profctl-matched=//p' ;;
    rpm) rpm -qp --provides "$(package_file)" | sed -n 's/^profctl(optimized) = //p' ;;
    esac
}

# says TEXT: the last build's log has one line about its mode, which ends so.
says() {
    equal "$(sed -n 's/^profctl: steps 1[^ ]*: //p' <<<"$output")" "$1"
}

# refused: the build fails, and makes no package.
refused() {
    rm -f "$(package_file)"
    run ! build optimize
    contains "$output" "0.0% of its profile applied and require_match is 90%"
    equal "$(package_file)$(leftovers)" ""
}

evidence() {
    printf 'train_on_tests = yes\nrequire_match = 90%%\ntrace_level = off\n' >"$PROFCTL_CONFIG"
    echo 'int main(int n, char **v) { while (n < 999) n++; return !v; }' >"$base/other.c"
    builder profctl instrument -p other --root "$base" -- gcc "$base/other.c" -o "$base/other"
    builder "$base/other"
    builder profctl export other -o "$base/dead.bundle"
    recipe "$1" steps
    install_hooks "$1"
    run -0 build instrument
    says instrumented
    equal "$(recorded_share)" ""

    builder profctl export steps --public -o "$PWD/$bundle"
    run -0 build optimize
    says "optimized, 100.0% of the profile applied"
    equal "$(recorded_share)" 100.0

    cp "$base/dead.bundle" "$bundle"
    refused
    says "optimized, 0.0% of the profile applied"
}

@test "debian: the log and the package give the share, and too little fails the build" {
    evidence debian
    echo damaged >"$bundle"
    refused
    says "plain, since its bundle cannot be read"

    cp "$base/dead.bundle" "$bundle"
    : >"$PROFCTL_CONFIG"
    run -0 build optimize
    says "optimized, 0.0% of the profile applied"
    equal "$(recorded_share)" 0.0

    rm "$bundle"
    echo 'require_match = 90%' >"$PROFCTL_CONFIG"
    PROFCTL_STORE=$base/home/empty run -0 build optimize
    says plain
    equal "$(recorded_share)" ""
}

# bats test_tags=long
@test "makepkg: the log and the package give the share, and too little fails the build" { evidence makepkg; }
@test "rpm: the log and the package give the share, and too little fails the build" { evidence rpm; }

@test "evaluate lists the packages of one source on a line each" {
    printf 'train_on_tests = yes\ntrace_level = off\n' >"$PROFCTL_CONFIG"
    recipe debian steps
    printf '\nPackage: steps-extra\nArchitecture: any\nDescription: More\n' >>debian/control
    sed -i 's/dpkg-gencontrol$/& -psteps/; s/dpkg-gensymbols/& -psteps/
        /dpkg-deb/a \\tmkdir -p debian/extra/DEBIAN && dpkg-gencontrol -psteps-extra -Pdebian/extra && dpkg-deb -b debian/extra ..' debian/rules
    install_hooks debian
    build instrument
    run -0 builder profctl evaluate
    equal "$(grep -c '^profctl: steps 1[^ ]*: optimized' <<<"$output")" 1
    contains "$output" "made 2 packages"
    equal "$(grep -cE "^  $top/steps(-extra)?_[^ ]*\.deb$" <<<"$output")" 2
}
