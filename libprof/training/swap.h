/*
 * Letting a library's twin take its place for a while. The two files are exchanged in one step, so
 * every way of loading the library finds the same copy, under the same name. The library waits
 * beside it, untouched, as .NAME.profctl-aside.
 */
#ifndef TRAINING_SWAP_H
#define TRAINING_SWAP_H

#include <stdint.h>

#include "base/error.h"

/* What a file is to the instrumented binary with some ID. */
enum twin_role { ROLE_NONE, ROLE_CARRIER, ROLE_TWIN };
enum twin_role twin_role_of(const char *path, uint64_t id);

/* Why the twin that this library carries cannot take its place, or NULL. */
const char *swap_obstacle(const char *path);
/* After a failure the library is where it was. */
bool swap_in(const char *path, uint64_t id, prof_error *err);
/*
 * Undoes that, however far it got. A library that has been replaced or removed meanwhile is not
 * brought back. Sets `still_used` if some process goes on running the twin.
 */
bool swap_out(const char *path, uint64_t id, bool *still_used, prof_error *err);

#endif
