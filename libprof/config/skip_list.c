#include "config/skip_list.h"

#include <string.h>

#include "base/path.h"
#include "base/strv.h"

static const char *const skipped[] = {
    /* They run before counters can work, or have no libc and never exit. */
    "glibc musl",
    "sys-kernel/* linux linux-lts linux-zen linux-hardened linux-rt* linux-signed-* kernel "
    "kernel-rt",
    "sys-boot/* grub grub2 shim syslinux refind u-boot gnu-efi memtest86+ valgrind",
    /* They run inside every process of a build, in signal handlers, or as part of profiling. */
    "sandbox fakeroot libunwind compiler-rt* profctl",
    /* Counters and profiles could make constant-time code branch, and value counters hold data. */
    "openssl openssl-[0-9]* openssl[0-9]* libressl gnutls gnutls28 nettle libgcrypt libgcrypt20",
    "libsodium mbedtls wolfssl botan botan2 nss mit-krb5 krb5 libxcrypt pam openssh",
    /* Their work is done in confined children that cannot save, and their builds are huge. */
    "firefox firefox-esr librewolf seamonkey thunderbird chromium ungoogled-chromium",
};

static struct path without_slot(const char *name)
{
    return path_of("%.*s", (int)strcspn(name, ":"), name);
}

bool package_name_matches(const char *name, const char *patterns)
{
    const struct path slotless = without_slot(name);
    return str_matches(name, patterns) || str_matches(slotless.s, patterns) ||
           str_matches(path_base(slotless.s), patterns);
}

bool package_is_skipped_by_default(const char *name)
{
    /* Arch has a second package for each 32-bit library. */
    const char *native = str_after(name, "lib32-");
    for (size_t i = 0; i < COUNT_OF(skipped); i++)
        if (package_name_matches(native ? native : name, skipped[i]))
            return true;
    return package_bootstraps(name);
}

/* Not Gentoo's cross-TARGET/gcc, which the system's compiler builds in one stage. */
bool package_bootstraps(const char *name)
{
    return str_matches(without_slot(name).s, "sys-devel/gcc gcc gcc-[0-9][0-9] gcc[0-9][0-9]");
}

bool is_compiler_proper(const char *path)
{
    return str_matches(path_base(path), "cc1 cc1plus");
}
