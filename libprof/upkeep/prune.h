/* Dropping what none of a package's recent builds has a use for. */
#ifndef UPKEEP_PRUNE_H
#define UPKEEP_PRUNE_H

#include "store/package.h"

/*
 * Removes the logs and records of forgotten builds, and from the package's own profile the shapes
 * of functions that are gone, or that have changed and run since. Imports stay whole: they may be
 * for a version yet to come. The caller holds the store's lock and the package's claim.
 */
bool prune_package(const struct package *package, size_t *shapes_dropped, prof_error *err);

#endif
