/* The shapes that an optimised build gave its compilers, by match_id, in a file beside its log. */
#ifndef RECORD_USED_H
#define RECORD_USED_H

#include "base/hash.h"
#include "base/path.h"

struct path used_path(const char *log);
/*
 * Notes the shapes of one compile; `object` is the digest of its first object, or 0 if it made
 * none. A later note for the same object replaces this one.
 */
bool used_note(const char *log, uint64_t object, const uint64_t *ids, size_t len, prof_error *err);
/* A missing file is an empty set. */
bool used_read(const char *log, struct map *used, prof_error *err);

#endif
