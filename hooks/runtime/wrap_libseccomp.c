/* SPDX-License-Identifier: 0BSD */
/* An object of its own, because only a program that calls this is sure to have it. */
#include "wrap.h"

int __real_seccomp_load(void *filter);

WRAPPER int __wrap_seccomp_load(void *filter)
{
    announce(HOOK_CONFINE);
    return (int)settle_filter(__real_seccomp_load(filter));
}
