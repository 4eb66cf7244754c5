/* SPDX-License-Identifier: 0BSD */
/* Calls after which the store may be out of reach. */
#include "wrap.h"

#include <sys/types.h>

WRAP(chroot, HOOK_SAVE, (const char *path), path)
WRAP(setuid, HOOK_SAVE, (uid_t user), user)
WRAP(seteuid, HOOK_SWITCH_USER, (uid_t user), user)

/* Servers switch their effective user for every request, and leave the real one alone. */
#define EVENT_FOR(real) ((real) == (uid_t)(-1) ? HOOK_SWITCH_USER : HOOK_SAVE)
WRAP(setreuid, EVENT_FOR(real), (uid_t real, uid_t user), real, user)
WRAP(setresuid, EVENT_FOR(real), (uid_t real, uid_t user, uid_t saved), real, user, saved)
