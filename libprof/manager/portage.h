/* Gentoo's package manager. */
#ifndef MANAGER_PORTAGE_H
#define MANAGER_PORTAGE_H

#include "manager/manager.h"

extern const struct manager portage_manager;

/*
 * Runs emerge, with PROFCTL_MODE set to `mode` unless that is NULL, and gives its exit status.
 * After a build has failed under profctl, it goes on with a plain build of that package.
 */
bool portage_emerge(const struct store *store, const char *mode, char *const *args, int *status,
                    prof_error *err);

#endif
