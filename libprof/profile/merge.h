/* Adding profiles together. The result does not depend on the order. False: memory is short. */
#ifndef PROFILE_MERGE_H
#define PROFILE_MERGE_H

#include "base/hash.h"
#include "profile/profile.h"

/* Adds the counts, and lists the origins of both. Overlap is for the caller to rule out first. */
bool profile_merge(struct profile *into, const struct profile *from);
bool source_merge(struct target *into, const struct source *from);
/* The counters and values alone; the two have equal sizes. */
bool shape_add_counts(struct shape *into, const struct shape *from);
/*
 * The same for the kinds of counter that `into` has, which are all of the other's or its edges
 * alone. The call targets that are keys of `targets` become its values.
 */
bool shape_add_rekeyed(struct shape *into, const struct shape *from, const struct map *targets);
/* Lists an origin, or the later state of one that is listed. */
bool origin_merge(struct profile *into, const struct origin *origin);
bool origins_merge(struct profile *into, const struct profile *from);

/* How the runs in one profile stand to those in another. */
enum overlap {
    OVERLAP_NONE,
    OVERLAP_WITHIN, /* the other holds every one of them */
    OVERLAP_COVERS, /* they are all of the other's, and more */
    OVERLAP_PARTIAL,
};
enum overlap profile_overlap(const struct profile *profile, const struct profile *other);

#endif
