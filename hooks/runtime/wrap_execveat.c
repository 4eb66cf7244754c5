/* SPDX-License-Identifier: 0BSD */
/* An object of its own, because only a program that calls this is sure to have it. */
#include "wrap.h"

WRAP(execveat, HOOK_SAVE,
     (int dir, const char *path, char *const *argv, char *const *env, int flags), dir, path, argv,
     env, flags)
