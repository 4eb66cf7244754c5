/* A build may run a program of its own to generate sources. Such runs say nothing about use. */
#ifndef TREE_GENERATORS_H
#define TREE_GENERATORS_H

#include "record/log.h"
#include "store/package.h"

/*
 * Sets `build_runs` for the package's binaries: anew for those that the log's calls from
 * `first_call` on have linked, and as in `before` for the rest. The caller holds the store's lock.
 */
bool generators_note(const struct store *store, const struct build_log *log, size_t first_call,
                     const struct package *before, struct package *package, prof_error *err);

#endif
