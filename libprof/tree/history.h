/* All that a package's recorded builds did, as one log that speaks of one root. */
#ifndef TREE_HISTORY_H
#define TREE_HISTORY_H

#include "record/log.h"
#include "store/package.h"
#include "wrapper/session.h"

/*
 * Adds the package's logs, oldest first, but for the session's own. The paths of a build in another
 * root become those at the same places in the session's, as after moving or copying a tree. Paths
 * with no such place become "". A damaged log is passed over, so its files count as the user's.
 * False if memory is short.
 */
bool history_read(const struct package *package, const struct session *session,
                  struct build_log *history);

#endif
