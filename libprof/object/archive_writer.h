/* Adding objects to a static library and its index. There may be no `ar` for the target. */
#ifndef OBJECT_ARCHIVE_WRITER_H
#define OBJECT_ARCHIVE_WRITER_H

#include "base/buf.h"
#include "base/vec.h"
#include "object/archive.h"

/* Zeroed is an empty archive. It copies what it is given. After a failure it can only be freed. */
struct archive_writer {
    struct buf members;    /* with their headers */
    struct buf symbols;    /* each ends in NUL */
    VEC(uint64_t) offsets; /* for each symbol, where in `members` it is defined */
};

/* Takes over the members and index of an archive in the GNU format. Messages do not name it. */
bool archive_writer_load(struct archive_writer *archive, const void *data, size_t len,
                         prof_error *err);
/* Appends a member's new content to `out`, or sets its `failed`. */
typedef void member_filler(void *context, const struct archive_member *member, struct buf *out);
/*
 * Fills an empty writer with the names and the index of an archive, which may be thin, and with new
 * content. So it need not know the symbols of LTO objects. False for damage, or lack of memory.
 */
bool archive_writer_refill(struct archive_writer *archive, const void *data, size_t len,
                           member_filler *fill, void *context);
/* `name` is cut to 15 bytes. */
bool archive_writer_add(struct archive_writer *archive, const char *name, const struct buf *object,
                        prof_error *err);
bool archive_writer_save(const struct archive_writer *archive, const char *path, prof_error *err);
void archive_writer_free(struct archive_writer *archive);

#endif
