/*
 * What the tools that only build packages have in common. Their recipe is `dir=`, `uid=`, and each
 * `arg=` and `env=` of the command that the user ran.
 */
#ifndef MANAGER_PACKAGER_H
#define MANAGER_PACKAGER_H

#include "manager/manager.h"

extern const struct manager debian_manager, makepkg_manager, rpm_manager;

/* Adds to `argv` the command that repeats the `recorded` one. */
typedef void packager_editor(struct strv *argv, char *const *recorded);

/* Repeats the recorded command in `dir`, if it was this user's. Fails as a manager's replay does.
 */
bool packager_replay(const struct replay *replay, const char *dir, packager_editor *edit,
                     prof_error *err);

#endif
