#!/usr/bin/env bats
# GCC's own package under Portage, played by the miniature in tests/fixtures/bootstrap.

load common
load compilers
load portage

VERSION=$(gcc -dumpfullversion)
PACKAGE=sys-devel/gcc:${VERSION%%.*}

# installed FILE [SLOT]
installed() {
    echo "$EPREFIX_DIR/usr/libexec/mini-${2:-${VERSION%%.*}}/$1"
}

@test "portage: GCC is bootstrapped plainly unless the user asks, and always at first" {
    cp -R "$FIXTURES/bootstrap" "$EPREFIX_DIR/sources"
    mkdir -p repo/sys-devel/gcc
    echo sys-devel >>repo/profiles/categories
    cp "$FIXTURES/bootstrap/gcc.ebuild" "repo/sys-devel/gcc/gcc-$VERSION.ebuild"
    cp "$FIXTURES/bootstrap/gcc.ebuild" repo/sys-devel/gcc/gcc-99.1.0.ebuild
    printf 'thin-manifests = true\nuse-manifests = false\n' >>repo/metadata/layout.conf
    chmod -R go+rX .
    record_switches
    profctl hooks install portage --root "$EPREFIX_DIR"
    equal "$(profctl hook begin stage --manager portage --mode auto -p "$PACKAGE")" off

    printf '[package sys-devel/gcc]\nskip = no\n' >"$PROFCTL_CONFIG"
    profctl emerge --profile "=sys-devel/gcc-$VERSION" =sys-devel/gcc-99.1.0
    equal "$(cat "$(installed history)" "$(installed history 99)" | xargs)" 'bootstrapped bootstrapped'
    is_plain "$(installed cc1)"
    is_plain "$(installed cc1 99)"
    contains "$(profctl status "$PACKAGE")" 'is not installed yet'
    contains "$(profctl status sys-devel/gcc:99)" "the compiler in use is $VERSION"
    cp "$(installed cc1)" plain-cc1
}

@test "portage: the installed GCC is rebuilt in one stage, trained by what it compiles, and optimised" {
    profctl emerge --profile "=sys-devel/gcc-$VERSION"
    equal "$(cat "$(installed history)")" one-stage
    for program in cc1 cc1plus lto1; do
        is_instrumented "$(installed $program)"
    done
    equal "$(nm "$(installed libtarget.a)" | grep -c 'gcov\|profctl')" 0
    # Its own build has run cc1, and a driver that compiles nothing trains nothing.
    "$(installed xgcc)" --version
    equal "$(state "$PACKAGE")" instrumented

    "$(installed xgcc)" -O2 -c -o before.o "$EPREFIX_DIR/sources/calc/text.c"
    equal "$(state "$PACKAGE")" ready
    profctl evaluate
    equal "$(state "$PACKAGE") $(status_field matched "$PACKAGE")" 'optimized 1'
    is_optimized "$(installed cc1)"
    "$(installed xgcc)" -O2 -c -o after.o "$EPREFIX_DIR/sources/calc/text.c"
    cmp before.o after.o
}

@test "portage: the bootstrapped GCC can be put back without a compiler" {
    tar -C / -xf "$PROFCTL_STORE/fallback/gcc-$VERSION.tar.gz"
    equal "$(cat "$(installed history)")" bootstrapped
    cmp plain-cc1 "$(installed cc1)"
}
