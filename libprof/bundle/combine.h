/* Merging bundles, one at a time, so that memory follows the size of the result. */
#ifndef BUNDLE_COMBINE_H
#define BUNDLE_COMBINE_H

#include "base/strv.h"
#include "bundle/bundle.h"

/* Zeroed is empty. */
struct combination {
    struct bundle bundle;
    size_t merged;       /* inputs that added runs */
    size_t repeated;     /* inputs whose runs others had */
    struct strv rejects; /* "PATH: CAUSE" */
};

/*
 * The result does not depend on the order of `paths`, and holds each run once. An input that is
 * damaged or absurd, or partly overlaps one with more runs, is no failure: see `rejects`. With
 * `normalize`, each input is scaled to the inputs' mean sum of edge counters.
 */
bool bundles_combine(char *const *paths, bool normalize, const struct warner *warner,
                     struct combination *result, prof_error *err);
void combination_clear(struct combination *result);

#endif
