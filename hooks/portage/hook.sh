# shellcheck shell=bash disable=SC2154
# Sourced by Portage in every phase, before the user's own bashrc. Portage saves variables and
# functions into binary packages, but not those whose names begin with three underscores.

# What decides the compiler's command lines, and is put back when the build is repeated.
___profctl_variables=(
    CC CXX CPP AR NM RANLIB LD FC CFLAGS CXXFLAGS CPPFLAGS LDFLAGS ASFLAGS CCASFLAGS FFLAGS FCFLAGS
    EXTRA_ECONF EXTRA_EMAKE MYCMAKEARGS MYMESONARGS
)
___profctl_dir=${T}/profctl
___profctl_pack=${PORTAGE_BUILDDIR}/build-info/PROFCTL
___profctl_store=${PROFCTL_STORE:-${___profctl_store}}
___profctl_name=${CATEGORY}/${PN}
[[ ${SLOT%/*} == 0 ]] || ___profctl_name+=:${SLOT%/*}

___profctl_step() {
    "${___profctl}" --store "${___profctl_store}" hook "$@"
}

___profctl_restore_settings() {
    # shellcheck disable=SC2086
    unset ${PROFCTL_UNSET}
    [[ ${PROFCTL_USE-${USE}} == "${USE}" ]] ||
        die "profctl: USE was '${PROFCTL_USE}', but the profile now makes it '${USE}'"
    unset PROFCTL_UNSET PROFCTL_USE
}

___profctl_build_user() {
    if [[ ${EUID} == 0 && " ${FEATURES} " == *" userpriv "* ]]; then
        stat -c %u "${T}"
    else
        echo "${EUID}"
    fi
}

# The ebuild has not been read yet, so the flags are still those of the configuration.
___profctl_begin() {
    local name unset='' compiler=${CC:-${CHOST}-gcc} mode args=()
    for name in "${___profctl_variables[@]}"; do
        if [[ -v ${name} ]]; then args+=("env=${name}=${!name}"); else unset+=" ${name}"; fi
    done
    [[ ${CC} ]] || type -P "${compiler}" >/dev/null || compiler=cc
    [[ " ${USE} " != *" pgo "* ]] || args+=(--skip "its own pgo USE flag is enabled")
    [[ ${PROFCTL_MODE} != adaptive || " ${PORTAGE_PROPERTIES} " != *" live "* ]] ||
        args+=(--skip "rebuilding a live ebuild would update it")
    if [[ ${MERGE_TYPE} == buildonly ]]; then
        args+=(option=--buildpkgonly)
    else
        args+=("vdb=${EROOT%/}/var/db/pkg/${CATEGORY}/${PF}")
    fi
    mode=$(___profctl_step begin "${___profctl_dir}" --manager portage -p "${___profctl_name}" \
        --version "${PVR}" --root "${WORKDIR}" --compiler "${compiler}" \
        --user "$(___profctl_build_user)" "${args[@]}" "unset=${unset}" "use=${USE}" \
        "atom==${CATEGORY}/${PF}::${PORTAGE_REPO_NAME}" "env=ROOT=${ROOT%/}/" \
        "env=PORTAGE_CONFIGROOT=${PORTAGE_CONFIGROOT}")
    [[ ${mode:-off} == off ]] || einfo "profctl: ${mode} build"
}

___profctl_unwrap='s|[^ "]*/profctl-links/[0-9a-f]*/at||g'

# Neither the package's own later phases nor another machine should meet the wrapper.
___profctl_tidy_build_info() {
    local info=${PORTAGE_BUILDDIR}/build-info name
    for name in CC CXX; do
        [[ ! -f ${info}/${name} ]] || sed -i "${___profctl_unwrap}" "${info}/${name}"
    done
    bzip2 -dc "${info}/environment.bz2" >"${___profctl_dir}/environment" &&
        sed -i -e "/^declare -x PROFCTL_[A-Z_]*=\".*\"$/d; ${___profctl_unwrap}" \
            -e '/^declare -x LD_AUDIT=.*libprofctl-catch/d; /^declare -x PIP_NO_CACHE_DIR="1"$/d' \
            -e '/^declare -x SCONSFLAGS="--cache-disable"$/d' \
            "${___profctl_dir}/environment" &&
        bzip2 -f "${___profctl_dir}/environment" &&
        mv "${___profctl_dir}/environment.bz2" "${info}/environment.bz2"
}

# Portage keeps the files of build-info with the installed package, and in a binary one.
___profctl_installed() {
    local mark status=0
    mark=$(___profctl_step installed "${___profctl_dir}" "${D}" --pack "${___profctl_pack}") || status=$?
    [[ ${status} != 4 ]] || die "profctl: too little of the profile applied; see require_match"
    [[ ${mark} != optimized* ]] || echo "${mark}%" >"${___profctl_pack}_MATCHED"
}

___profctl_leave_session() {
    local name
    unset PROFCTL_SESSION PROFCTL_CCACHE_HELD PROFCTL_PLAIN PROFCTL_FAILURES
    [[ ${LD_AUDIT} != *libprofctl-catch* ]] || unset LD_AUDIT
    unset PIP_NO_CACHE_DIR
    [[ ${SCONSFLAGS} != --cache-disable ]] || unset SCONSFLAGS
    for name in CC CXX; do
        [[ ${!name} != */profctl-links/* ]] ||
            printf -v "${name}" %s "$(sed "${___profctl_unwrap}" <<<"${!name}")"
    done
}

___profctl_commit() {
    local options=()
    [[ ! -e ${___profctl_dir}/packaged ]] || options=(option=--buildpkg)
    if [[ ${MERGE_TYPE} == binary && -f ${___profctl_pack} ]]; then
        ___profctl_step commit "${___profctl_dir}" --pack "${___profctl_pack}"
    else
        ___profctl_step commit "${___profctl_dir}" "${options[@]}"
    fi
}

# Portage's own steps between the phases. Hooks that are registered for them would be saved into
# binary packages, and phase functions would be replaced by the user's.
___profctl_between_phases() {
    case " ${MISC_FUNCTIONS_ARGS} " in
    *" install_qa_check "*)
        [[ -e ${___profctl_dir}/stage ]] || return
        ___profctl_installed
        [[ ! -d ${___profctl_dir}/build ]] || ___profctl_tidy_build_info
        ;;
    *"dyn_package "*) [[ ! -d ${___profctl_dir} ]] || : >"${___profctl_dir}/packaged" ;;
    *" success_hooks "*) ___profctl_commit ;;
    *" die_hooks "*)
        [[ ! ${PROFCTL_FAILURES} || ${PROFCTL_FAILURES} == *:* ]] || addwrite "${PROFCTL_FAILURES}"
        ___profctl_step failed "${___profctl_dir}"
        ;;
    esac
}

___profctl_in_phase() {
    case ${EBUILD_PHASE} in
    setup)
        if [[ ${MERGE_TYPE} == binary ]]; then
            # A package without our records may replace one that had them.
            [[ -f ${___profctl_pack} ]] || ___profctl_step begin "${___profctl_dir}" --mode '' \
                --manager portage -p "${___profctl_name}" --version "${PVR}" >/dev/null
        elif [[ ! -e ${PORTAGE_BUILDDIR}/.setuped ]]; then
            ___profctl_restore_settings
            ___profctl_begin
        fi
        ;;
    unpack | prepare | configure | compile | test | install)
        [[ ! -d ${___profctl_dir}/build ]] ||
            eval "$(___profctl_step env "${___profctl_dir}" --root "${S:-${WORKDIR}}")"
        ;;
    preinst) ___profctl_leave_session ;;
    postrm)
        [[ ${REPLACED_BY_VERSION} ]] ||
            ___profctl_step removed "${___profctl_name}" "env=ROOT=${ROOT%/}/"
        ;;
    esac
}

# The sandbox ignores sandbox.d when SANDBOX_WRITE comes from the environment.
[[ ${___profctl_store} == *:* ]] || addwrite "${___profctl_store}"
if [[ ${MISC_FUNCTIONS_ARGS} ]]; then
    ___profctl_between_phases
else
    ___profctl_in_phase
fi
true
