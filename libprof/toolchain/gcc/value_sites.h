/*
 * A function's value sites: the divisions, indirect calls and string operations whose operands GCC
 * counts. It crashes on a profile that has other sites than the function, and its notes omit them.
 */
#ifndef TOOLCHAIN_GCC_VALUE_SITES_H
#define TOOLCHAIN_GCC_VALUE_SITES_H

#include "toolchain/toolchain.h"

/* gcc_notes_probe, with each shape given the counters that its value sites have. */
bool gcc_value_sites_probe(const struct job *job, const struct job_source *source,
                           struct source *into, prof_error *err);

/*
 * Takes the value counters off each shape that has no counts for them. So the only ones that reach
 * GCC are those of a trained function with the same graph and the same sites.
 */
void gcc_value_sites_drop_unfilled(struct source *source);

#endif
