/* Keeping what a build's effort and its measurement came to in the package's record. */
#ifndef PACKAGE_EFFORT_H
#define PACKAGE_EFFORT_H

#include "record/log.h"
#include "store/package.h"

/*
 * Sets `result` from the log of the package's newest build, which has succeeded. A measured gain
 * stays only if nothing has been built since. Deletes the bytecode that the build has no use for.
 */
void package_review_effort(struct package *package, const struct build_log *log);

/* Records a measurement of the package's newest build. Takes the store's lock. */
bool package_note_gain(struct store *store, const char *name, const struct comparison *measured,
                       prof_error *err);
/* Keeps later builds in its tree to this effort; EFFORT_NONE lifts that. Takes the lock too. */
bool package_limit_effort(struct store *store, const char *name, enum effort limit,
                          prof_error *err);

#endif
