/* SPDX-License-Identifier: 0BSD */
/* The family-neutral runtime as one unit, so that it adds few names to a link. */
#define HOOK_INTERNAL static

// NOLINTBEGIN(bugprone-suspicious-include)
#include "append.c"
#include "compact.c"
#include "folder.c"
#include "part.c"
#include "process.c"
#include "snapshot.c"
#include "system.c"
// NOLINTEND(bugprone-suspicious-include)
