/* Sending an optimised compile through the ccache or distcc that the build asked for. */
#ifndef WRAPPER_FARM_LAUNCH_H
#define WRAPPER_FARM_LAUNCH_H

#include "wrapper/attempt.h"

/* Attempts the call with the job's flags. False if it has no such launcher, or fails through it. */
bool attempt_on_farm(struct wrap *wrap);

#endif
