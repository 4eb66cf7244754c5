#!/usr/bin/env bats
# The packages that the hooks leave alone by default.

load common

# decisions MANAGER:PACKAGE...: the different answers of the hook.
decisions() {
    local package
    for package; do
        profctl hook begin stage --manager "${package%%:*}" -p "${package#*:}" --version 1-1 --mode instrument
    done | sort -u | xargs
}

@test "compression libraries are ordinary packages in every distribution" {
    equal "$(decisions portage:sys-libs/zlib{,-ng} portage:app-arch/{xz-utils,zstd,bzip2} \
        debian:{zlib,xz-utils,libzstd,bzip2} {makepkg,rpm}:{zlib,xz,zstd,bzip2})" instrument
    equal "$(decisions portage:www-client/lynx portage:cross-avr/gcc:14 debian:gcc-avr)" instrument
}

@test "what is skipped on Gentoo is skipped under its other names" {
    equal "$(decisions portage:dev-libs/{openssl,libgcrypt} portage:{sys-libs/pam,app-crypt/mit-krb5} \
        portage:{sys-boot/grub:2,sys-devel/gcc:14,www-client/firefox:esr} \
        debian:{openssl,libgcrypt20,pam,krb5,grub2,gcc-14,firefox-esr} \
        makepkg:{openssl,lib32-openssl,libgcrypt,pam,krb5,grub,gcc,firefox} \
        rpm:{openssl,libgcrypt,pam,krb5,grub2,gcc,firefox,kernel})" off
}

@test "every name that the manual lists as skipped is skipped" {
    # shellcheck disable=SC2016
    mapfile -t names < <(sed -n '/^| Why | Source/,/^$/p' "$PROJECT/docs/package-hooks.md" |
        cut -d '|' -f 3 | grep -o '`[^`]*`' | tr -d '`' | sed 's/NN/14/; s/\*/x/; s/^/debian:/')
    ((${#names[@]} > 50))
    equal "$(decisions "${names[@]}")" off
}
