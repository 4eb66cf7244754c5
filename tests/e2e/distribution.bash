# shellcheck shell=bash disable=SC2154
# A machine in a scratch root, with real apt, pacman or dnf and a local archive that offers the
# package `steps`; load it after `packagers`. Root manages it, and `nobody` builds.
#
# machine MANAGER sets it up. publish RELEASE puts that release in the archive, with its source.
# upgrade is the distribution's usual command, and installed_version asks its database.

machine() {
    need_root
    manager=$1 root=$base/root archive=$base/archive
    chmod 755 "$base"
    mkdir -p "$archive" "$base/bin"
    unset PACMAN
    PATH=$base/bin:$PATH
    SUDO_UID=$(id -u nobody)
    export SUDO_UID PROFCTL_STORE=$base/store MAKEPKG_LIBRARY=$LIBRARY
    echo 'trace_level = off' >"$PROFCTL_CONFIG"
    local tool
    # The other package managers have nothing installed.
    for tool in dpkg-query pacman-conf rpm; do shim "$tool" false; done
    "${manager}_machine"
    publish 1
    "${manager}_install"
}

# shim NAME COMMAND: a program that runs the shell command with its own arguments added.
shim() {
    printf '#!/bin/sh\nexec %s "$@"\n' "$2" >"$base/bin/$1"
    chmod 755 "$base/bin/$1"
}

# Each release differs in a function that is not the hot one.
publish() (
    cd "$(mktemp -d "$base/work/XXXXXX")" || return
    chmod 755 .
    cp -R "$FIXTURES/packaging/steps" steps-1.0
    echo "__attribute__((used)) static const char fix[] = \"release $1\";" >>steps-1.0/main.c
    "${manager}_publish" "$1"
)

upgrade() { "${manager}_upgrade"; }
installed_version() { "${manager}_version"; }

debian_machine() {
    need apt-get dpkg-scanpackages
    rm "$base/bin/dpkg-query"
    mkdir -p "$root"/etc/apt/{preferences.d,apt.conf.d} "$root"/var/{cache/apt,log/apt} \
        "$root"/var/lib/{dpkg/{info,updates},apt/lists/partial} "$base/work/tools/DEBIAN"
    : >"$root/var/lib/dpkg/status"
    printf '%s [trusted=yes] file:%s ./\n' deb "$archive" deb-src "$archive" >"$root/etc/apt/sources.list"
    cat >"$base/apt.conf" <<END
Dir "$root"; Dir::State::status "$root/var/lib/dpkg/status"; APT::Sandbox::User "root";
DPkg::Options { "--root=$root"; "--log=/dev/null"; }; Dpkg::Use-Pty "0";
END
    export APT_CONFIG=$base/apt.conf DPKG_ADMINDIR=$root/var/lib/dpkg
    shim dpkg-checkbuilddeps "/usr/bin/dpkg-checkbuilddeps --admindir=$DPKG_ADMINDIR"
    printf '%s\n' 'Package: build-essential' 'Version: 1' "Architecture: $(dpkg --print-architecture)" \
        'Maintainer: none' 'Description: stands for the compilers' >"$base/work/tools/DEBIAN/control"
    dpkg-deb -b "$base/work/tools" "$archive"
}

debian_publish() {
    local version=1.0-1
    [ "$1" = 1 ] || version=1.0-1+deb12u$1
    tar -czf "steps_1.0.orig.tar.gz" -C "$FIXTURES/packaging" steps
    cp -R "$FIXTURES/packaging/debian" steps-1.0
    sed -i "1s/1.0-1/$version/" steps-1.0/debian/changelog
    (cd steps-1.0 && dpkg-buildpackage -d --no-sign)
    cp -n steps_*.{deb,dsc,gz} "$archive"
    cd "$archive" || return
    dpkg-scanpackages . >Packages
    dpkg-scansources . >Sources
    apt-get update
}

debian_install() { apt-get -y install steps && apt-mark auto steps; }
debian_upgrade() { apt-get -y upgrade; }
debian_version() { dpkg-query -W -f '${Version}' steps; }

makepkg_machine() {
    need git repo-add
    mkdir -p "$root"/var/{lib,cache}/pacman "$base/hooks"
    printf '%s\n' '[options]' "RootDir = $root" "DBPath = $root/var/lib/pacman" "HookDir = $base/hooks" \
        "CacheDir = $root/var/cache/pacman" 'LogFile = /dev/null' 'SigLevel = Never' \
        '[core]' "Server = file://$archive" >"$base/pacman.conf"
    shim pacman "/usr/bin/pacman --config $base/pacman.conf"
    shim pacman-conf "/usr/bin/pacman-conf --config $base/pacman.conf"
    export PROFCTL_ARCH_RECIPES=file://$archive
    git init -q "$archive/steps.git"
}

makepkg_publish() {
    local repository=$archive/steps.git
    tar -czf steps-1.0.tar.gz steps-1.0
    sed "s/^pkgrel=1/pkgrel=$1/" "$FIXTURES/packaging/steps.PKGBUILD" >PKGBUILD
    cp PKGBUILD steps-1.0.tar.gz "$repository"
    chown -R nobody . "$repository"
    as_user "$SUDO_UID" sh -ec "makepkg && cd '$repository' && git add . &&
        git -c user.name=tests -c user.email=tests@example.org commit -qm $1 && git tag 1.0-$1"
    cp steps-*.pkg.tar.zst "$archive"
    repo-add -q "$archive/core.db.tar.gz" steps-*.pkg.tar.zst
    pacman -Syy
}

makepkg_install() { pacman -S --noconfirm steps; }
makepkg_upgrade() { pacman -Su --noconfirm; }
makepkg_version() { pacman -Q steps | cut -d ' ' -f 2; }

rpm_machine() {
    need dnf createrepo_c
    install -d -m 1777 "$root/var/tmp"
    rm "$HOME/.rpmmacros"
    printf '%s\n' '%_dbpath /var/lib/rpm' >"$RPM_CONFIGDIR/macros.d/macros.scratch"
    printf '%s\n' '[main]' 'reposdir=/dev/null' 'gpgcheck=0' 'metadata_expire=0' \
        '[fedora]' 'name=binaries' "baseurl=file://$archive/binary" \
        '[fedora-source]' 'name=sources' 'enabled=0' "baseurl=file://$archive/source" >"$base/dnf.conf"
    local database=$root/var/lib/rpm
    shim rpmkeys "/usr/bin/rpmkeys --dbpath $database"
    shim rpmbuild "/usr/bin/rpmbuild --dbpath $database"
    cat >"$base/bin/rpm" <<END
#!/bin/sh
[ "\$1" != -U ] || exec /usr/bin/rpm --root $root --dbpath /var/lib/rpm "\$@"
exec /usr/bin/rpm --dbpath $database "\$@"
END
    # Some plugins write outside the root, so dnf gets only the two that profctl uses.
    mkdir "$base/plugins"
    cp /usr/lib/python3/dist-packages/dnf-plugins/{builddep,download}.py "$base/plugins"
    shim dnf "/usr/bin/dnf --installroot $root --config $base/dnf.conf --releasever 40 --setopt=pluginpath=$base/plugins"
}

rpm_publish() {
    tar -czf steps-1.0.tar.gz steps-1.0
    sed "s/^Release: 1/Release: $1%{?dist}\nAutoReq: no/" "$FIXTURES/packaging/steps.spec" >steps.spec
    rpmbuild -ba -D "_topdir $PWD/top" -D "_sourcedir $PWD" -D 'dist .fc39' -D "_rpmdir $archive/binary" \
        -D "_srcrpmdir $archive/source" steps.spec
    createrepo_c -q "$archive/binary"
    createrepo_c -q "$archive/source"
}

rpm_install() { dnf -y install steps; }
rpm_upgrade() { dnf -y upgrade; }
rpm_version() { rpm -q --qf '%{VERSION}-%{RELEASE}' steps; }
