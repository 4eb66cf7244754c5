/* Forgetting a package: its runs, its profile, its records and its traces. */
#ifndef UPKEEP_RESET_H
#define UPKEEP_RESET_H

#include "store/store.h"

/* Fails for an unknown package, and for one that is being built. */
bool reset_package(struct store *store, const char *name, prof_error *err);

#endif
