/* Adding up the run files of one binary from many machines, with no record of its build. */
#ifndef BUNDLE_RUN_SUM_H
#define BUNDLE_RUN_SUM_H

#include "base/hash.h"
#include "bundle/bundle.h"

/* Zeroed is empty. */
struct run_sums {
    VEC(struct buf) kinds;    /* of each counter, for each list of functions seen */
    VEC(struct run_sum) sums; /* one for each binary, list of functions and weight */
    struct map known_kinds, known_sums;
};

/*
 * Checks a run file quickly, and gives the sum of its edge counters. False if the file is not fit
 * to be added to others; run_file_decode tells whether it is sound at all.
 */
bool run_sums_survey(struct run_sums *sums, struct bundle_run *run, uint64_t *total);
/*
 * Adds the run's counts times `factor`, and may take over its contents. Counts can be scaled only
 * by whole numbers until they are translated, so in a sum the factor is rounded to a multiple of
 * `step`. False when memory is short.
 */
bool run_sums_add(struct run_sums *sums, struct bundle_run *run, double factor, double step);
/* Moves the sums into the bundle. They do not depend on the order of the additions. */
bool run_sums_finish(struct run_sums *sums, struct bundle *bundle, prof_error *err);
void run_sums_clear(struct run_sums *sums);

#endif
