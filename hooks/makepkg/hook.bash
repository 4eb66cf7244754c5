# shellcheck shell=bash disable=SC2034,SC2154 # makepkg's own variables
# Part of makepkg, which runs twice: once to build, and within that under fakeroot to package.

# shellcheck source=../packager/common.bash
source "${BASH_SOURCE[0]%/*/*}/packager/common.bash"

executable_functions+=(profctl_before_sources)
buildenv_functions+=(profctl_before_build)
tidy_modify+=(profctl_after_package)

profctl_is_wanted() {
    local mode=
    ! check_buildoption profctl y || mode=${PROFCTL_MODE:-auto}
    ! check_buildoption profctl n || mode=off
    ((!REPKG)) && profctl_choose_mode "$mode"
}

# make would keep the objects of the build before, which were compiled for another purpose.
profctl_before_sources() {
    if [[ -z ${PROFCTL_SESSION:-} ]] && profctl_is_wanted; then
        CLEANBUILD=1
    fi
}

# The unpacked tarball's own folder, so that sources are named as other packagers' tools name them.
profctl_source_root() {
    local folder
    for folder in "$srcdir/$pkgbase-$pkgver" "$srcdir/$pkgbase" "$srcdir"; do
        [[ ! -d $folder ]] || break
    done
    echo "$folder"
}

profctl_begin_makepkg() {
    local exit_trap resume=()
    profctl_tool=$$ profctl_command=("$0" "${ARGLIST[@]}")
    profctl_find_bundle "$startdir/profctl.bundle"
    [[ $NOEXTRACT == 0 || ! -e $srcdir/.profctl ]] || resume=(--resume)
    profctl_begin "$startdir" "$(profctl_source_root)" --manager makepkg -p "$pkgbase" \
        --version "$(get_full_version)" --compiler "${CC:-cc}" "${profctl_bundle[@]}" "${resume[@]}"
    [[ -n $profctl_build ]] || return
    export PROFCTL_MAKEPKG_BUILD=$profctl_build
    [[ -n ${PROFCTL_SESSION:-} ]] || : >"$srcdir/.profctl"
    eval "exit_trap=($(trap -p EXIT))"
    # shellcheck disable=SC2064 # makepkg's own trap follows, and still sees the exit status
    trap "profctl_on_exit \$? && :; ${exit_trap[2]}" EXIT
}

profctl_before_build() {
    if ((!INFAKEROOT)); then
        unset PROFCTL_MAKEPKG_BUILD
        ! profctl_is_wanted || profctl_begin_makepkg
    fi
    profctl_build=${PROFCTL_MAKEPKG_BUILD:-}
    [[ -z $profctl_build ]] || profctl_enter
    return 0
}

profctl_after_package() {
    [[ -n $profctl_build ]] || return 0
    profctl_installed "$pkgdir" || exit "$E_FAIL"
    [[ -z $profctl_mark ]] || groups+=("profctl-$profctl_mark")
    [[ -z $profctl_percent ]] || provides+=("profctl-matched=$profctl_percent")
}

profctl_on_exit() {
    local file packages=()
    if (($1 == E_OK || $1 == E_INSTALL_FAILED)); then
        while IFS= read -r file; do
            [[ ! -e $file ]] || packages+=("$file")
        done < <(print_all_package_names)
        profctl_end commit "${packages[@]}"
    else
        profctl_end failed
    fi
    return "$1"
}
