/* A bundle: one package's profile, as a compressed tar archive. See docs/sharing.md. */
#ifndef BUNDLE_BUNDLE_H
#define BUNDLE_BUNDLE_H

#include <inttypes.h>

#include "base/buf.h"
#include "profile/profile.h"

enum {
    BUNDLE_MANIFEST_MAX_BYTES = 16 << 20,
    BUNDLE_MAX_BYTES = 1 << 30, /* packed, and unpacked */
    BUNDLE_MAX_RUN_FILES = 100000,
};

#define BUNDLE_SIGNATURE "profctl-bundle"
#define BUNDLE_VERSION "1"
/* A reader that ignored the members of a sum could count their runs twice. */
#define BUNDLE_VERSION_WITH_SUMS "1.1"
#define BUNDLE_MANIFEST "manifest"
#define BUNDLE_PROFILE "profile"
#define BUNDLE_RUN "runs/%016" PRIx64 ".prof"
/* Weights are stored as whole numbers, which no locale reads differently. */
#define BUNDLE_WEIGHT_UNIT 1e9

/* A run file from a store that has no record of its binary's build. */
struct bundle_run {
    struct origin origin;
    double weight; /* to apply once it has been translated */
    struct buf data;
    struct profile members; /* in a sum of run files, their origins; else empty */
    uint64_t counts;        /* what run_sums_survey found; 0 before that */
};

/* Zeroed is empty. */
struct bundle {
    char *package;
    struct buf profile;          /* a profile file; see profile/file.h */
    VEC(struct bundle_run) runs; /* by origin */
};

/* Fills an empty profile. Run files in the bundle need a store, so they are only warned of. */
bool bundle_read_profile(const char *path, struct profile *profile, const struct warner *warner,
                         prof_error *err);

/* Whether the file begins as a bundle does. A pipe cannot be looked into, and counts as one. */
bool is_bundle_file(const char *path);
/* These fill an empty bundle, which is to be cleared in either case. */
bool bundle_read(const char *path, struct bundle *bundle, prof_error *err);
bool bundle_decode(const void *data, size_t len, struct bundle *bundle, prof_error *err);
/* Decodes the bundle's profile into an empty one, unless it is damaged or absurd. */
bool bundle_get_profile(const struct bundle *bundle, struct profile *profile, prof_error *err);

/* Names the bundle and gives it its profile, which first loses what bundles leave out. */
bool bundle_set_profile(struct bundle *bundle, const char *package, struct profile *profile,
                        prof_error *err);
/* Takes over the data of a run file that has been packed; see run_file_pack. */
bool bundle_add_run(struct bundle *bundle, struct buf *data, double weight, prof_error *err);
/* The same for all of a run, whose `origin` need not be set. Leaves it empty on success. */
bool bundle_take_run(struct bundle *bundle, struct bundle_run *run, prof_error *err);
/* Adds the origins of the runs that it holds to `into`. False when memory is short. */
bool bundle_run_list_origins(const struct bundle_run *run, struct profile *into);
void bundle_run_clear(struct bundle_run *run);
/* Equal bundles give equal bytes. */
bool bundle_encode(const struct bundle *bundle, struct buf *out, prof_error *err);
bool bundle_write(const struct bundle *bundle, const char *path, prof_error *err);

void bundle_clear(struct bundle *bundle);

#endif
