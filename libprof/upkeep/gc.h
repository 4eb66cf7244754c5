/* Tidying a store. Safe while programs write to it, and to kill at any point. */
#ifndef UPKEEP_GC_H
#define UPKEEP_GC_H

#include "store/store.h"

struct gc_result {
    size_t folded, shapes_dropped, traces_dropped;
    size_t failures; /* packages that could not be tidied; the warner is told why */
    uint64_t bytes_before, bytes_after, bytes_allowed;
};

/*
 * Folds the runs of binaries that are gone, and prunes each package. A store that is still larger
 * than max_store_size has all its runs folded, then loses rejected files and the oldest traces.
 * Counts are never dropped for the sake of size.
 */
bool gc_store(struct store *store, struct gc_result *result, prof_error *err);

#endif
