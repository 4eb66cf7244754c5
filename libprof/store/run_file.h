/* Reading what the runtime hook wrote. A run file is untrusted input. */
#ifndef STORE_RUN_FILE_H
#define STORE_RUN_FILE_H

#include "base/buf.h"
#include "profile/profile.h"

struct run_summary {
    uint64_t package;     /* hash_str of the name of the package that the counts belong to */
    struct origin origin; /* with the binary's ID and its number of runs */
    uint64_t runs; /* unlike the origin's, also if another back end's file counts the same runs */
    uint64_t sum_max;
    char family[16];
    char name[256];         /* the binary's base name when it was linked */
    char package_name[256]; /* of that binary; a static library in it counts for another */
    uint64_t torn;          /* damaged records that were skipped */
};

/*
 * With `raw` NULL, only sums the file up, quickly. Otherwise fills an empty target with the file's
 * counts under the compiler's own identifiers: a source's key is the unit of its compile (0 where
 * the compiler carries none), a function's key and each COUNTER_CALL value is an ident, and names
 * are empty. Functions that never ran are there too. Messages do not name the file.
 */
bool run_file_decode(const void *data, size_t len, struct run_summary *summary, struct target *raw,
                     prof_error *err);

/*
 * Appends an equivalent file of one record, for another machine. With `is_public`, the counters
 * that can hold a user's data are left out.
 */
bool run_file_pack(const void *data, size_t len, bool is_public, struct buf *out, prof_error *err);
/* Fills in the sizes and checksums of a file that was put together from one record's parts. */
void run_file_seal(void *data, size_t len);
/*
 * Appends a byte for each counter, its enum counter_kind. run_file_decode must have accepted the
 * header. False if the list of functions is damaged or memory is short.
 */
bool run_file_list_kinds(const void *data, struct buf *kinds);

#endif
