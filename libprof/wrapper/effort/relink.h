/* Repeating a link that has passed, with link-time optimisation. */
#ifndef WRAPPER_EFFORT_RELINK_H
#define WRAPPER_EFFORT_RELINK_H

#include "wrapper/attempt.h"

/*
 * Links again in the scratch folder, with bytecode in place of every object that has some. If that
 * passes and exports the same, it replaces the output, and the log's entry says so. Otherwise this
 * fails and the output stays. A link that has no such object is left alone, which is no failure.
 */
bool relink(struct wrap *wrap, const struct profile_file *snapshot, prof_error *why);

#endif
