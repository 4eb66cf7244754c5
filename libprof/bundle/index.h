/* A repository's index: the size and the digest of each package's bundle. */
#ifndef BUNDLE_INDEX_H
#define BUNDLE_INDEX_H

#include "base/buf.h"
#include "base/path.h"
#include "base/vec.h"

#define INDEX_FILE "index"
#define INDEX_SIGNATURE_FILE "index.sig"

enum { INDEX_MAX_BYTES = 64 << 20 };

struct digest {
    char hex[64 + 1]; /* SHA-256 */
};

struct index_entry {
    char *package;
    uint64_t size;
    struct digest digest;
};

/* Zeroed is empty. */
struct index {
    VEC(struct index_entry) entries; /* by package */
};

/* These fill an empty index, which is to be cleared in either case. `name` is for messages. */
bool index_read(const char *path, const char *name, struct index *index, prof_error *err);
bool index_decode(const void *data, size_t len, struct index *index, prof_error *err);
void index_encode(const struct index *index, struct buf *out);
struct index_entry *index_find(const struct index *index, const char *package);
/* Finds or adds; NULL when memory is short. */
struct index_entry *index_put(struct index *index, const char *package);
void index_clear(struct index *index);

/* The name of a package's bundle, which needs no quoting in a URL. */
struct path index_file_name(const char *package);
bool digest_file(const char *path, struct digest *digest, prof_error *err);

#endif
