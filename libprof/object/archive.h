/* Reading a static library in the GNU format. Members point into its bytes; nothing is allocated.
 */
#ifndef OBJECT_ARCHIVE_H
#define OBJECT_ARCHIVE_H

#include <ar.h>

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
    const struct ar_hdr *header; /* of the last member */
};

/* False if the bytes are no archive. */
bool archive_walk_begin(struct archive_walk *walk, const void *data, size_t len);
/* Takes the symbol index, which comes before the first member. Messages do not name the file. */
bool archive_walk_index(struct archive_walk *walk, struct cursor *index, prof_error *err);
/* False at the end, and where the archive is cut short. */
bool archive_walk_next(struct archive_walk *walk, struct archive_member *member);
/* Where a thin archive's member lies. */
struct path archive_member_path(const char *archive, const struct archive_member *member);

/*
 * Copies `rest` of an archive as far as the member's end, with other content for the member. The
 * symbol index is then out of date.
 */
void archive_replace(struct cursor *rest, const struct archive_member *member,
                     const struct buf *content, struct buf *out);

#endif
