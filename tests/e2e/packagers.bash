# shellcheck shell=bash
# For tests of dpkg-buildpackage, makepkg and rpmbuild; load it after `common`. Each tool reads its
# configuration from the scratch root $system. makepkg refuses root, so root builds as `nobody`.

# The compiled runtime is shared by a file's tests.
setup_file() {
    PUBLIC_CACHE=$(TMPDIR=/tmp mktemp -d)
    export PUBLIC_CACHE
}

teardown_file() {
    [ -z "${PUBLIC_CACHE:-}" ] || rm -rf "$PUBLIC_CACHE"
}

setup() {
    scratch_setup
    need dpkg-buildpackage fakeroot makepkg pacman rpmbuild bsdtar
    base=$(TMPDIR=/tmp mktemp -d)
    system=$base/system
    mkdir -p "$base"/{prefix,home/.config,tmp,work,root} "$system"/{etc,usr/lib,usr/share}
    cp -R "$PROFCTL_BUILD"/{bin,lib} "$base/prefix"
    cp -R /usr/share/makepkg "$system/usr/share"
    cp -R /usr/lib/rpm "$system/usr/lib"
    ln -s "$system/etc/dpkg" "$base/home/.config/dpkg"
    printf '%s\n' "CARCH=$(uname -m) CFLAGS=-O2 PKGEXT=.pkg.tar.zst SRCEXT=.src.tar.gz" \
        'BUILDENV=(check) OPTIONS=(strip) STRIP_BINARIES=-s STRIP_SHARED=-s STRIP_STATIC=-S' \
        >"$system/etc/makepkg.conf"
    printf '%s\n' "%_tmppath $base/tmp" "%_dbpath $base/home/rpmdb" >"$base/home/.rpmmacros"
    [ -z "${PUBLIC_CACHE:-}" ] || ln -s "$PUBLIC_CACHE" "$base/home/.cache"
    : >"$base/profctl.conf"
    unset XDG_CACHE_HOME DEB_BUILD_OPTIONS MAKEFLAGS MAKELEVEL MFLAGS
    export PATH=$base/prefix/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=$base/home TMPDIR=$base/tmp
    export PROFCTL_STORE=$base/home/store PROFCTL_CONFIG=$base/profctl.conf LC_ALL=C.UTF-8
    export LIBRARY=$system/usr/share/makepkg MAKEPKG_CONF=$system/etc/makepkg.conf PACMAN=true
    export RPM_CONFIGDIR=$system/usr/lib/rpm
    cd "$base/work" || return
}

teardown() {
    [ -z "${base:-}" ] || rm -rf "$base"
}

# builder COMMAND...: runs it as the user who builds, and who owns what the test has made so far.
builder() {
    if [ "$(id -u)" -eq 0 ]; then
        chown -Rh nobody "$base" ${PUBLIC_CACHE:+"$PUBLIC_CACHE"}
        setpriv --reuid nobody --regid nogroup --clear-groups "$@"
    else
        "$@"
    fi
}

# recipe TOOL steps|ncompress: makes the recipe in the current folder and enters it. Sets `command`
# to the tool's command line, and `bundle` to where a bundle belongs.
# shellcheck disable=SC2034
recipe() {
    tool=$1 package=$2 top=$PWD
    if [ "$package" = steps ]; then
        cp -R "$FIXTURES/packaging/steps" steps-1.0
        [ "$tool" != debian ] || cp -R "$FIXTURES/packaging/debian" steps-1.0
    else
        debian_source "$package" "$package-1.0"
    fi
    [ "$tool" = debian ] || tar --remove-files -czf "$package-1.0.tar.gz" "$package-1.0"
    case $tool in
    debian)
        cd "$package-1.0" || return
        command=(dpkg-buildpackage -b -uc -us) bundle=debian/profctl.bundle
        ;;
    makepkg)
        cp "$FIXTURES/packaging/$package.PKGBUILD" PKGBUILD
        command=(makepkg -f) bundle=profctl.bundle
        ;;
    rpm)
        cp "$FIXTURES/packaging/$package.spec" .
        command=(rpmbuild -bb -D "_topdir $top/rpm" -D "_sourcedir $top" -D "_rpmdir $top"
            -D '_rpmfilename %%{NAME}-%%{VERSION}.rpm' "$package.spec")
        bundle=$package.profctl.bundle
        ;;
    esac
}

install_hooks() {
    builder profctl hooks install "$1" --root "$system"
}

# build MODE [ARG...]
build() {
    PROFCTL_MODE=$1 builder "${command[@]}" "${@:2}"
}

package_file() {
    find "$top" -maxdepth 1 \( -name "${package}_*.deb" -o -name '*.pkg.tar.zst' -o -name '*.rpm' \)
}

# Installs the package into $base/root with its own package manager.
install_package() {
    local root=$base/root
    case $tool in
    debian)
        mkdir -p "$root"/var/lib/dpkg/{info,updates}
        builder fakeroot dpkg --root "$root" --log /dev/null --force-depends -i "$(package_file)"
        ;;
    makepkg)
        mkdir -p "$root/var/lib/pacman"
        builder fakeroot pacman --config /dev/null --root "$root" --dbpath "$root/var/lib/pacman" \
            --cachedir "$TMPDIR" --logfile /dev/null --noconfirm -U "$(package_file)"
        ;;
    rpm) builder rpm --nodeps --force --relocate "/=$root" --badreloc -U "$(package_file)" ;;
    esac
}

# installed PROGRAM ARG...
installed() {
    builder env LD_LIBRARY_PATH="$base/root/usr/lib" "$base/root/usr/bin/$1" "${@:2}"
}

is_marked() {
    case $tool in
    debian) [ "$(dpkg-deb -f "$(package_file)" Profctl)" = instrumented ] ;;
    makepkg) bsdtar -xOf "$(package_file)" .PKGINFO | grep -qx 'group = profctl-instrumented' ;;
    rpm) rpm -qp --provides "$(package_file)" | grep -qxF 'profctl(instrumented)' ;;
    esac
}

# field NAME: of the package's status.
field() {
    builder profctl status "$package" --json | jq -r ".packages[0].$1"
}

leftovers() {
    find "$TMPDIR" -mindepth 1 -maxdepth 1 -name '*profctl*'
}
