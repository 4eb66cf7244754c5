/*
 * Steering the twins of a package that was built with `one_in`, without a rebuild. Its programs
 * choose their own runs; its libraries and services count only while a window is open. These take
 * the store's lock, and may be repeated after any failure or crash.
 */
#ifndef TRAINING_TRAINING_H
#define TRAINING_TRAINING_H

#include "store/package.h"

/* No further run takes a twin, until training is resumed or the package gets new twins. */
bool training_stop(struct store *store, const struct package *package, prof_error *err);
bool training_resume(struct store *store, const struct package *package, prof_error *err);
bool training_is_stopped(const struct store *store, const struct package *package);

/* Why this binary's twin cannot be trained on this machine, or NULL. The text is static. */
const char *training_obstacle(const struct store *store, const struct package *package,
                              const struct package_binary *binary);

/* Whether a window would train anything. */
bool training_has_windows(const struct store *store, const struct package *package);
/* Does nothing if there is nothing to train. After a failure the window is closed again. */
bool training_open_window(struct store *store, const struct package *package, prof_error *err);
/* Needs only the package's name: what was done is on record in the store. */
bool training_close_window(struct store *store, const struct package *package, prof_error *err);

#endif
