#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# profctl's own Debian package, PKGBUILD and spec file.

load common
load packagers

# The project is compiled once, without optimisation; the other two recipes find it built.
setup_file() {
    need dpkg-buildpackage dh
    export VERSION OUT=$BATS_FILE_TMPDIR
    VERSION=$(sed -n 's/^VERSION := //p' "$PROJECT/Makefile")
    mkdir "$OUT/profctl-$VERSION"
    cd "$OUT/profctl-$VERSION" || return
    cp -R "$PROJECT"/{Makefile,README.md,LICENSE,cli,libprof,hooks,conf,docs,conf/packaging/debian} .
    env -u MAKEFLAGS -u BUILD -u CFLAGS DEB_BUILD_OPTIONS='noopt noautodbgsym' DEB_CFLAGS_STRIP=-g \
        dpkg-buildpackage -b -uc -us
    tar -C .. --format=posix --exclude=debian/tmp -czf "../profctl-$VERSION.tar.gz" "profctl-$VERSION"
}

@test "the Debian packages pass lintian without errors" {
    need lintian
    lintian --allow-root --fail-on error "$OUT/profctl_${VERSION}_"*.changes
}

@test "the installed Debian package runs the main job against /var/cache/profile" {
    need_root
    root=$base/root
    mkdir -p "$root"/var/{cache,lib/dpkg/{info,updates}}
    dpkg --root "$root" --log /dev/null --force-depends -i "$OUT"/profctl_*.deb
    cp -R "$FIXTURES/programs/calc/." .
    chmod 755 "$base"
    cat >"$base/job" <<'SCRIPT'
mount --bind "$1/var/cache" /var/cache
profctl instrument -p calc -- make CFLAGS=-O2
setpriv --reuid nobody --regid nogroup --clear-groups ./calc
profctl optimize -p calc -- make CFLAGS=-O2
profctl status calc --json >status.json
SCRIPT
    env -u PROFCTL_STORE PATH="$root/usr/bin:/usr/bin:/bin" unshare --mount sh -e "$base/job" "$root"
    equal "$(jq -r '.packages[0] | "\(.state) \(.matched)"' status.json)" "optimized 1"
    [ -d "$root/var/cache/profile/runs/$(id -u nobody)" ]
}

@test "the PKGBUILD builds a working package" {
    cp "$PROJECT/conf/packaging/PKGBUILD" "$OUT/profctl-$VERSION.tar.gz" .
    builder makepkg --nodeps
    bsdtar -C "$base/root" -xf "profctl-$VERSION-"*.pkg.tar.zst
    contains "$("$base/root/usr/bin/profctl" version)" "$VERSION"
    [ -x "$base/root/usr/lib/profctl/profctl-cc" ]
}

@test "the spec file builds a working package" {
    cp "$OUT/profctl-$VERSION.tar.gz" .
    cp "$PROJECT/conf/packaging/profctl.spec" .
    builder rpmbuild -bb --nodeps -D "_sourcedir $PWD" -D "_rpmdir $PWD" \
        -D '_binary_payload w1.gzdio' profctl.spec
    bsdtar -C "$base/root" -xf ./*/"profctl-$VERSION-"*.rpm
    contains "$("$base/root/usr/bin/profctl" version)" "$VERSION"
    [ -x "$base/root/usr/lib/profctl/profctl-cc" ]
}
