/* What recorded builds did in one root, and which of its files that makes ours. */
#ifndef TREE_HISTORY_H
#define TREE_HISTORY_H

#include "record/ownership.h"
#include "store/package.h"
#include "wrapper/session.h"

/* Both readers fill it in from nothing; clear it after a failure too. */
struct build_files {
    struct build_log log;
    struct ownership owned;
};

/* The session's own build, so far. */
bool build_files_read(const struct session *session, struct build_files *build, prof_error *err);
/*
 * The package's other builds as one, oldest first. The paths of a build in another root become
 * those at the same places in the session's, as after moving or copying a tree, or "" if there is
 * none. A damaged log is passed over, so its files count as the user's.
 */
bool history_read(const struct package *package, const struct session *session,
                  struct build_files *history, prof_error *err);
void build_files_clear(struct build_files *build);

#endif
