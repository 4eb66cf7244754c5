/* Refusing counts that no program can have made, before they drown the real ones. */
#ifndef PROFILE_PLAUSIBLE_H
#define PROFILE_PLAUSIBLE_H

#include "profile/profile.h"

/* About thirty years of one count a nanosecond. */
#define PLAUSIBLE_COUNT (UINT64_C(1) << 60)

/* The largest count that is plausible for the kind. */
uint64_t plausible_limit(enum counter_kind kind);
/* `name` is for the message. */
bool function_is_plausible(const struct function *function, const char *name, prof_error *err);
bool profile_is_plausible(const struct profile *profile, prof_error *err);

#endif
