/* SPDX-License-Identifier: 0BSD */
#ifndef HOOK_GCC_H
#define HOOK_GCC_H

#include "hook.h"

/* Takes charge of a unit that profctl instrumented; false for any other. */
HIDDEN bool profctl_gcc_adopt(void *unit);

#endif
