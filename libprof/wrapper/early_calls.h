/* IFUNC resolvers are compiled without counters, but what they call may be in other sources. */
#ifndef WRAPPER_EARLY_CALLS_H
#define WRAPPER_EARLY_CALLS_H

#include "wrapper/attempt.h"

/* Whether a resolver in this link may call instrumented code, which would crash it. */
bool link_has_early_counters(const struct wrap *wrap);

#endif
