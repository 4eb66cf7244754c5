/* Leaving out of a profile what others need not, or must not, get. */
#ifndef PROFILE_TRIM_H
#define PROFILE_TRIM_H

#include "profile/profile.h"

/* Drops what no optimised build reads: the graphs of functions that never ran, and positions. */
void profile_trim_for_sharing(struct profile *profile);

/* Whether the kind can hold a user's data: sampled values, sizes and addresses. */
bool counter_is_private(enum counter_kind kind);
/* Zeroes those, and empties their lists. Every shape stays what it was. */
void profile_drop_private(struct profile *profile);

#endif
