/* What a build in a tree has done, read from its log and its outputs. */
#ifndef TREE_REVIEW_H
#define TREE_REVIEW_H

#include "record/log.h"
#include "tree/build.h"

/* Counts the calls from `first_call` on, and looks for leftovers of other builds. */
bool review_build(const struct session *session, const struct build_log *log, size_t first_call,
                  struct tree_result *result, prof_error *err);
/* Lists the instrumented binaries in the package: for each path, the one linked last. */
bool review_binaries(struct store *store, const struct build_log *log, struct package *package,
                     prof_error *err);

#endif
