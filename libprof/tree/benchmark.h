/* Timing one command against two builds of a tree, whose binaries take turns in their places. */
#ifndef TREE_BENCHMARK_H
#define TREE_BENCHMARK_H

#include "base/path.h"
#include "record/log.h"

/* Copies of one build's binaries. Zeroed is empty. */
struct stash {
    struct path dir;
    written_files files;
};

/* Takes the linked `outputs`, and the binaries below `root` written since `since_us`, such as
 * copies. */
bool stash_take(struct stash *stash, const struct strv *outputs, const char *root,
                uint64_t since_us, prof_error *err);
void stash_clear(struct stash *stash);

/* The gain is the plain build's time over the optimised build's, less one. */
struct comparison {
    size_t pairs;
    double gain, low, high; /* with its 95% confidence interval */
};

struct compare_request {
    const char *command; /* for the shell */
    const struct stash *plain, *optimized;
    void (*progress)(double done); /* from 0 to 1; may be NULL */
};

/* Leaves the optimised binaries in place. */
bool compare_builds(const struct compare_request *request, struct comparison *result,
                    prof_error *err);
/* From each pair's natural logarithm of plain time over optimised time; `pairs` is at least 2. */
struct comparison comparison_of(const double *log_ratios, size_t pairs);
bool comparison_is_clearly_slower(const struct comparison *comparison);

#endif
