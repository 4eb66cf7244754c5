/*
 * The instrumented twins of a build's objects. They are kept in one folder, under the hash of the
 * object that the build itself got, so a link finds them after any renaming or archiving.
 */
#ifndef TWIN_OBJECTS_H
#define TWIN_OBJECTS_H

#include "base/path.h"
#include "base/strv.h"

/* The folder for the build with this log. The wrapper makes it. */
struct path twin_objects_dir(const char *records_dir, const char *log);
/* Removes those of every build but the one with this log. */
void twin_objects_drop_others(const char *records_dir, const char *log);
/* Keeps a copy of the file `twin` as the twin of the file `object` as it is now. */
bool twin_object_keep(const char *dir, const char *object, const char *twin, prof_error *err);

/*
 * Copies a link's arguments, with response files expanded, to `twin_args`, naming the twins of
 * objects and static libraries in their place. Inputs without one stay. Gives the number replaced.
 * The new names lie in `scratch_dir`.
 */
size_t twin_link_arguments(const char *dir, const char *scratch_dir, const struct strv *args,
                           struct strv *twin_args);

#endif
