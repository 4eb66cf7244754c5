/* Naming sources so that the build folder, and a version number in a folder's name, do not matter.
 */
#ifndef RECORD_SPELLING_H
#define RECORD_SPELLING_H

#include <stdint.h>

#include "base/path.h"

/* The path relative to `root` by which people know the file, and the profile's key for it. */
struct path source_name(const char *root, const char *spelling, uint64_t *key);
/* "lua-5.4.4/src" gives "lua/src". */
struct path without_versions(const char *path);

/* A file name from a command line, with whatever leads to the root replaced by "^". */
struct path spelling_portable(const char *root, const char *spelling);
/*
 * How this build will spell a file that an earlier one spelled `other_then` (in portable form),
 * judged by how the spelling of a known file has changed.
 */
struct path spelling_predict(const char *known_then, const char *known_now, const char *other_then);

#endif
