/*
 * What the tools that only build packages have in common. Their recipe is `dir=`, `uid=`, and each
 * `arg=` and `env=` of the command that the user ran.
 */
#ifndef MANAGER_PACKAGER_H
#define MANAGER_PACKAGER_H

#include "manager/manager.h"

extern const struct manager debian_manager, makepkg_manager, rpm_manager;

/* Decides on one argument of the recorded command: what it is to be now, or "" to drop it. */
typedef struct path packager_filter(const char *arg);

/* Runs the recorded command, if it was this user's, with `options` added. `filter` may be NULL. */
bool packager_replay(const struct replay *replay, packager_filter *filter,
                     const char *const *options, prof_error *err);

#endif
