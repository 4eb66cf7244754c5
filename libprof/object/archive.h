/* The members of a static library. */
#ifndef OBJECT_ARCHIVE_H
#define OBJECT_ARCHIVE_H

#include "base/buf.h"
#include "base/path.h"

struct archive_member {
    struct path name;
    const uint8_t *data; /* NULL in a thin archive */
    size_t len;
};

struct archive_walk {
    struct cursor in, long_names;
    bool thin;
};

/* False if the bytes are no archive. */
bool archive_walk_begin(struct archive_walk *walk, const void *data, size_t len);
bool archive_walk_next(struct archive_walk *walk, struct archive_member *member);

/*
 * Copies `rest` of an archive as far as the member's end, with other content for the member. The
 * symbol index is then out of date.
 */
void archive_replace(struct cursor *rest, const struct archive_member *member,
                     const struct buf *content, struct buf *out);

#endif
