/* The runtime's objects, compiled by the build's own compiler and cached. */
#ifndef INJECT_OBJECTS_H
#define INJECT_OBJECTS_H

#include "base/buf.h"
#include "base/path.h"
#include "inject/link.h"

/* Adds the names of a link's objects, in order. `own_profile` is as in the request. */
void runtime_list_objects(bool own_profile, struct strv *names);

/* The folder that holds NAME.o for each source, built now if need be. */
bool runtime_objects(const struct runtime_request *request, struct path *dir, prof_error *err);
/* Appends an object's bytes to an empty buffer. */
bool runtime_read_object(const char *dir, const char *name, struct buf *object, prof_error *err);
/* The same for the note, with the request's identity and these hook_flags in it. */
bool runtime_read_note(const char *dir, const struct runtime_request *request, unsigned flags,
                       struct buf *object, prof_error *err);

/* Runs the compiler quietly, with its ABI options and `args`, which it frees. `out` may be NULL. */
bool runtime_run_compiler(const struct runtime_request *request, struct strv *args, struct buf *out,
                          prof_error *err);

#endif
