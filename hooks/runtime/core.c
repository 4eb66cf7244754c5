/* SPDX-License-Identifier: 0BSD */
/* The family-neutral runtime as one unit, so that it adds few names to a link. */
#define HOOK_INTERNAL static

// NOLINTBEGIN(bugprone-suspicious-include)
#include "append.c"
#include "compact.c"
#include "folder.c"
#include "guest.c"
#include "part.c"
#include "process.c"
#include "snapshot.c"
#include "system.c"
#include "table_add.c"
#include "table_file.c"
// NOLINTEND(bugprone-suspicious-include)
