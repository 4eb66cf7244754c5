/*
 * A profile's edge counters as one flat list, which is all that judging it takes. Functions that
 * return false have run out of memory, and leave lists that can only be freed.
 */
#ifndef EVIDENCE_EDGES_H
#define EVIDENCE_EDGES_H

#include "profile/profile.h"

struct edge_count {
    uint64_t key, count;
};

/* Sorted by key, and without zeros. Zeroed is empty; free it with vec_free. */
typedef VEC(struct edge_count) edge_counts;

/* Fills an empty list. */
bool edges_of_profile(const struct profile *profile, edge_counts *out);
bool edges_add(edge_counts *into, const edge_counts *from);
/* Fills an empty list with what `now` has above `before`. */
bool edges_gained(const edge_counts *before, const edge_counts *now, edge_counts *out);
uint64_t edges_total(const edge_counts *edges);

/*
 * How much of `newer` was foreseen by `older`, from 0 to 1. With both scaled to a sum of 1, it adds
 * up the counts of `newer` of which `older` has at least an eighth. 0 if either is empty.
 */
double edges_cover(const edge_counts *older, const edge_counts *newer);

/* The share of a profile's edge counters that are not zero; NAN if it has none. */
double profile_reach(const struct profile *profile);

#endif
