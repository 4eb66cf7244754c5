/*
 * What a call of an optimised build gets beyond PGO by hand. Whatever fails here leaves the output
 * of the next lower effort in place, and the reason in the log's entry.
 */
#ifndef WRAPPER_EFFORT_EFFORT_H
#define WRAPPER_EFFORT_EFFORT_H

#include "wrapper/attempt.h"

/* attempt_with_fallback for a job that has its profile, at the effort that one call can give. */
void effort_attempt(struct wrap *wrap);

/*
 * At `max`, after the call has passed and its job is finished. A compile is repeated to bytecode,
 * which is kept outside the tree. A link is repeated with the bytecode of its inputs, and the
 * result replaces its output if it passes the checks.
 */
void effort_optimize_at_link(struct wrap *wrap, const struct profile_file *snapshot);

/*
 * With the setting `interposition = no`, makes -fno-semantic-interposition one of the call's own
 * options if it compiles for a shared library, and gives that flag for the caller to pass; else
 * NULL. It changes graphs, so the instrumented and the optimised build must both do this.
 */
const char *effort_forbid_interposition(struct wrap *wrap);

#endif
