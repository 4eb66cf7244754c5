/* The setting require_match, which fails a build that its profile no longer fits. */
#ifndef PACKAGE_REQUIRED_MATCH_H
#define PACKAGE_REQUIRED_MATCH_H

#include "store/store.h"

/* A share in percent, rounded down so that 100 means all of it. NAN counts as none. */
double match_percent(double share);
/* Fails, with a message that names both figures, if the share is below the package's setting. */
bool match_check_required(const struct store *store, const char *package, double share,
                          prof_error *err);

#endif
