/* The profile file: sorted, indexed, versioned and checksummed. See docs/formats.md. */
#ifndef PROFILE_FILE_H
#define PROFILE_FILE_H

#include "base/buf.h"
#include "base/hash.h"
#include "profile/profile.h"

enum {
    PROFILE_MAX_BYTES = 1 << 30,
    PROFILE_MAX_ITEMS = 1 << 24, /* functions, shapes and variants, in a file from elsewhere */
};

enum profile_file_flags {
    PROFILE_WITH_IDENTS = 1, /* for build records */
    PROFILE_WITH_LOOKUP = 2, /* for snapshots: find sources by what they hold */
};

/* Equal profiles give equal bytes. */
void profile_encode(const struct profile *profile, unsigned flags, struct buf *out);
bool profile_has_magic(const void *data, size_t len);

/*
 * These add the file's contents to `into`, which makes merging cost no second tree. Damage is found
 * before anything is added; after any other failure `into` holds part of the file.
 */
bool profile_decode(const void *data, size_t len, struct profile *into, prof_error *err);
bool profile_read(const char *path, struct profile *into, prof_error *err);
/*
 * Checks all of a file from elsewhere, without building its tree: damaged, malformed and absurd
 * data are refused. Gives an empty `head` its origins and its targets' names, and sums its edge
 * counters.
 */
bool profile_survey(const void *data, size_t len, struct profile *head, uint64_t *total,
                    prof_error *err);

/* For adding up many files. Zeroed is empty. */
struct profile_sum {
    struct profile counts; /* without origins */
    struct map idle;       /* hashes of the sources without counts that it holds */
};
/* A survey that also adds the file to `sum`, which after a failure may hold part of it. */
bool profile_survey_into(const void *data, size_t len, struct profile *head, uint64_t *total,
                         struct profile_sum *sum, prof_error *err);
void profile_sum_clear(struct profile_sum *sum);

/* The origins and the epoch alone. */
bool profile_decode_origins(const void *data, size_t len, struct profile *into, prof_error *err);

/* A file of which single sources are read, without reading the rest. */
struct profile_file;
struct profile_file *profile_file_open(const char *path, prof_error *err);
void profile_file_close(struct profile_file *file);
bool profile_file_has_target(const struct profile_file *file, const char *target);
/*
 * Adds to `into`, unless they are there already, up to `limit` of the target's sources that `key`
 * leads to, the hottest first. It is a source's key or, with PROFILE_WITH_LOOKUP, a variant's
 * context, or the key or target key of a function that has counts.
 */
bool profile_file_load(const struct profile_file *file, uint64_t key, size_t limit,
                       struct target *into, prof_error *err);
bool profile_file_load_all(const struct profile_file *file, struct target *into, prof_error *err);
/* Tells one file's contents from another's. */
uint64_t profile_file_checksum(const struct profile_file *file);

#endif
