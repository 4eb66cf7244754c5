/* How much of a profile an optimised build used. */
#ifndef MATCH_SHARE_H
#define MATCH_SHARE_H

#include "base/hash.h"
#include "profile/profile.h"
#include "record/log.h"
#include "store/package.h"

/* The counts of the function that a build used; see record/used.h. */
uint64_t share_used_count(const struct map *used, const struct target *target,
                          const struct source *source, const struct function *function);

/*
 * Sets the package's matched share and its hottest lost functions. Left out of the share are
 * targets that the build did not compile for, sources that are still in the tree but were not part
 * of it (tests, say), functions that only other objects of a source had, and a function's older
 * shapes when a newer one was used.
 */
bool share_of_build(const struct profile *snapshot, const struct build_log *log,
                    const char *log_path, const char *root, struct package *package,
                    prof_error *err);

#endif
