/* The bytes of one source in a profile file. */
#ifndef PROFILE_SOURCE_CODEC_H
#define PROFILE_SOURCE_CODEC_H

#include "base/buf.h"
#include "base/hash.h"
#include "profile/profile.h"

/* The bits below a function's own flags: how its scope is stored, and whether it has a position. */
enum { SCOPE_PUBLIC, SCOPE_SOURCE, SCOPE_NAMED, SCOPE_MASK, HAS_POSITION };
enum { FUNCTION_FLAGS_SHIFT = 3 };

void source_encode(const struct source *source, bool with_idents, struct buf *out);
/* Adds to the target's source of that key. */
bool source_decode(struct cursor in, uint64_t key, bool with_idents, struct target *into,
                   prof_error *err);

/* What has been seen of a file so far. */
struct survey {
    uint64_t total;      /* of the edge counters */
    uint64_t items;      /* functions, shapes and variants */
    uint64_t target;     /* a hash of the current one's name */
    struct target *into; /* if not NULL, gets the sources */
    struct map *idle;    /* if not NULL, as in struct profile_sum */
};
/* Checks the same bytes, and that their counts are plausible. */
bool source_survey(struct cursor in, uint64_t key, bool with_idents, struct survey *survey,
                   prof_error *err);

#endif
