/* Reading, merging and writing profiles. */
#ifndef PROF_PROFILE_H
#define PROF_PROFILE_H

#include <prof/error.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct prof_profile prof_profile;

/* The library's version, such as "1.0.0". */
const char *prof_version(void);

/* These give NULL on failure. Every `err` may be NULL. */
prof_profile *prof_profile_new(prof_error *err);
/* From a profile file or a bundle. */
prof_profile *prof_profile_read(const char *path, prof_error *err);
void prof_profile_free(prof_profile *profile);

/* Replaces the file in one step. Equal profiles give equal bytes. */
bool prof_profile_write(const prof_profile *profile, const char *path, prof_error *err);

/*
 * Adds `from` to `into`, counting each run once: runs that `into` holds already change nothing, and
 * a later state of all its runs replaces them. Any other overlap fails with PROF_ERROR_INVALID.
 */
bool prof_profile_merge(prof_profile *into, const prof_profile *from, prof_error *err);

/* Later versions may add members at the end. The texts last until the profile changes. */
typedef struct prof_function {
    const char *target;              /* compiler family, major version and ABI */
    const char *source;              /* relative to the source root */
    const char *name;                /* the linkage name */
    uint64_t max_count, total_count; /* of its edge counters */
} prof_function;

/* Calls `visit` for each function, until it returns false. */
void prof_profile_each_function(const prof_profile *profile,
                                bool (*visit)(const prof_function *function, void *context),
                                void *context);

#ifdef __cplusplus
}
#endif

#endif
