/* Finding, in a snapshot, the counts that fit the functions about to be compiled. */
#ifndef MATCH_MATCH_H
#define MATCH_MATCH_H

#include "toolchain/toolchain.h"

struct matcher {
    struct job *job;
    const struct profile_file *snapshot;
    struct profile loaded; /* the sources read so far */
    struct target *known;  /* its one target */
    /* The link adds up the counts of a shared function's copies, so none may borrow another's. */
    bool sums_copies;
};

/* The job and the snapshot must outlast the matcher, which is to be closed even if this fails. */
bool matcher_open(struct matcher *matcher, struct job *job, const struct profile_file *snapshot,
                  prof_error *err);
void matcher_close(struct matcher *matcher);

/*
 * The profile's source for this one: that of the same path, else a renamed one of the same text.
 * `*found` may be NULL, and lasts until the matcher is next called.
 */
bool matcher_find_source(struct matcher *matcher, const struct job_source *source,
                         const struct source **found, prof_error *err);

/*
 * If the snapshot has seen this very text with these flags, sets `*listed` and lists its functions
 * in `wanted`, each with one shape and no counts. Otherwise the compiler has to be asked.
 */
bool matcher_list(struct matcher *matcher, const struct job_source *source, struct source *wanted,
                  bool *listed, prof_error *err);

/*
 * Fills in the counts of `wanted`, its runs and its sum_max, and notes in the job what was used.
 * An equal shape gives all its counters, and any other that fits gives its edge counts. A function
 * that is new or has changed is left with no shape; one that never ran, with no counts.
 */
bool matcher_fill(struct matcher *matcher, const struct job_source *source, struct source *wanted,
                  prof_error *err);

/* The function that a COUNTER_CALL value names, if known. Lasts as matcher_find_source's result. */
struct callee {
    const struct source *source;
    const struct function *function;
};
bool matcher_find_callee(struct matcher *matcher, uint64_t target_key, struct callee *callee,
                         prof_error *err);

/* Names one shape of one function, for the list of what a build used. */
uint64_t match_id(const char *target, const struct source *source, const struct function *function,
                  const struct shape *shape);

#endif
