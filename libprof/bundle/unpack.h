/* Reading archives that anyone may have made. */
#ifndef BUNDLE_UNPACK_H
#define BUNDLE_UNPACK_H

#include "base/buf.h"

struct unpacker {
    struct archive *archive;
    struct buf inflated;
    uint64_t unpacked, limit; /* of the bytes in the entries */
    /* The current entry. */
    const char *name; /* NULL after the last */
    bool regular;
    uint64_t size;
};

/* Sets up `archive` for tar and gzip, for the caller to open. Close it after a failure too. */
bool unpack_begin(struct unpacker *in, uint64_t limit, prof_error *err);
/* Adds cpio, bzip2, xz and zstd. */
void unpack_allow_others(struct unpacker *in);
/* Begins and opens a bundle's own kind of archive. */
bool unpack_bundle(struct unpacker *in, const void *data, size_t len, uint64_t limit,
                   prof_error *err);
/* Begins and opens bytes that may be compressed, as the data of one entry of unknown size. */
bool unpack_stream(struct unpacker *in, struct cursor data, uint64_t limit, prof_error *err);
/* Counts bytes towards the limit, and fails past it. */
bool unpack_count(struct unpacker *in, uint64_t bytes, prof_error *err);
void unpack_close(struct unpacker *in);

/* Passes libarchive's last failure on, and returns false. */
bool unpack_fail(const struct unpacker *in, prof_error *err);
bool unpack_next(struct unpacker *in, prof_error *err);
/* Appends the current entry's bytes. */
bool unpack_data(struct unpacker *in, struct buf *out, prof_error *err);

/*
 * Copies a tar, cpio or zip archive's regular files whose names match `patterns` (see str_matches)
 * into a new folder of our own. An archive with a name that leads out of it is refused.
 */
bool unpack_matching(const char *path, const char *patterns, const char *dir, prof_error *err);

#endif
