/* Copying a static library with other content for some of its members. */
#ifndef OBJECT_ARCHIVE_COPY_H
#define OBJECT_ARCHIVE_COPY_H

#include "base/buf.h"
#include "base/fs.h"

/* Maps what takes the place of a member with these bytes, or gives false to keep it. */
typedef bool member_exchanger(void *context, const struct mapping *member, struct mapping *other);

/*
 * Adds to `out` an archive with the members, names and symbol index of the one at `path`, so that a
 * linker takes the same members from both. The copy of a thin archive holds its members itself.
 * Fails if the archive is damaged, or its index is not GNU's 32-bit one.
 */
bool archive_copy(const char *path, member_exchanger *exchange, void *context, struct buf *out,
                  prof_error *err);

#endif
