/*
 * Adding many elements to a level of a profile. Each single _put moves all that sorts after it,
 * which is quadratic for keys in random order. These return false when memory is short.
 */
#ifndef PROFILE_BULK_H
#define PROFILE_BULK_H

#include "base/strv.h"
#include "profile/profile.h"

/* Adds an empty function for each linkage name that a source without functions is to have. */
bool source_put_names(struct source *source, const struct strv *names);
/* These move every element of `fresh`, whose keys `into` lacks, and leave it empty on success. */
bool source_take_functions(struct source *into, struct source *fresh);
bool target_take_sources(struct target *into, struct target *fresh);

#endif
