/* What a build's profile and binaries show that other settings would gain. */
#ifndef PACKAGE_ADVICE_H
#define PACKAGE_ADVICE_H

#include "profile/profile.h"
#include "record/log.h"
#include "store/result.h"
#include "wrapper/session.h"

/* For an optimised build whose objects and binaries are still there. When unsure it gives none. */
struct advice advice_for_build(const struct session *session, const struct profile *profile,
                               const struct build_log *log);

#endif
