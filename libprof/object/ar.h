/* Adding objects to a static library and to its symbol index, with no `ar` for the target at hand.
 */
#ifndef OBJECT_AR_H
#define OBJECT_AR_H

#include "base/buf.h"
#include "base/vec.h"

/* Zeroed is an empty archive. */
struct ar {
    struct buf members;    /* with their headers */
    struct buf symbols;    /* each ends in NUL */
    VEC(uint64_t) offsets; /* for each symbol, where in `members` it is defined */
};

/* Takes over the members and index of an archive in the GNU format. Messages do not name it. */
bool ar_load(struct ar *archive, const void *data, size_t len, prof_error *err);
/* `name` is cut to 15 bytes. */
bool ar_add(struct ar *archive, const char *name, const struct buf *object, prof_error *err);
bool ar_write(const struct ar *archive, const char *path, prof_error *err);
void ar_free(struct ar *archive);

#endif
