/*
 * After an instrumented build that stopped halfway. Its objects link only under profctl, so a plain
 * make that went on from there would fail.
 */
#ifndef TREE_RETREAT_H
#define TREE_RETREAT_H

#include "record/log.h"
#include "store/package.h"
#include "wrapper/session.h"

/*
 * Turns back the time of the build's instrumented objects, so that a plain make compiles them
 * again. Those that a stamp file may guard are compiled plainly instead, as a new build in the
 * package's record. Does nothing if the build got as far as its last link.
 */
bool retreat(struct store *store, const struct session *session, struct package *package,
             prof_error *err);

#endif
