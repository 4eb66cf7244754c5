#!/usr/bin/env bats
# Several failures in one run of real Portage.

load common
load compilers
load portage

@test "portage: under --keep-going, every package that failed under profctl is installed" {
    local name
    for name in one two; do
        mkdir "$GENTOO/repo/app-misc/$name"
        # shellcheck disable=SC2016
        printf '%s\n' 'EAPI=8' 'SLOT=0' 'KEYWORDS=amd64' 'S=${WORKDIR}' \
            'src_unpack() { [[ -z ${PROFCTL_SESSION} ]] || die; }' >"$GENTOO/repo/app-misc/$name/$name-1.ebuild"
    done
    profctl hooks install portage --root "$EPREFIX_DIR"
    profctl emerge --profile --oneshot --keep-going app-misc/{one,two}
    equal "$(vdb app-misc/one-1 SLOT) $(vdb app-misc/two-1 SLOT)" "0 0"
    equal "$(state app-misc/one) $(state app-misc/two)" "skipped skipped"
}
