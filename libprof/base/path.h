/* File names, passed by value so that building one cannot fail. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <limits.h>

#include "base/error.h"

/* One byte longer than the kernel accepts, so a name that was cut short opens nothing. */
struct path {
    char s[PATH_MAX + 1];
};

struct path path_of(const char *format, ...) PRINTF_LIKE(1, 2);
const char *path_base(const char *path);
struct path path_dir(const char *path);
/* The last dot of the base name and what follows it, or "". */
const char *path_suffix(const char *path);
struct path path_without_suffix(const char *path);
/* Absolute, with links resolved in the folders (as far as they exist) but not in the base name. */
struct path path_absolute(const char *path);
/* Absolute, with every link resolved if the file exists. */
struct path path_real(const char *path);
/* The part of `path` below `dir`; NULL if it is elsewhere. */
const char *path_below(const char *path, const char *dir);
/* The first program called `name` on PATH, or "". A name with a slash stands for itself. */
struct path path_find_program(const char *name);

/* `name` in the XDG folder that `variable` names, else in `fallback` at home; "" with no home. */
struct path path_in_home(const char *variable, const char *fallback, const char *name);

/*
 * profctl's own files, found from the running program so that an installation can be moved.
 * `name` is relative to PREFIX/lib/profctl; the build folder has the same layout.
 */
struct path path_private(const char *name);

#endif
