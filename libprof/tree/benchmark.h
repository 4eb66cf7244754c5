/* Timing one command against two builds of a tree, whose binaries take turns in their places. */
#ifndef TREE_BENCHMARK_H
#define TREE_BENCHMARK_H

#include "base/path.h"
#include "record/log.h"
#include "store/result.h"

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

struct timing_request {
    const char *command;                                                  /* for the shell */
    bool (*put_in_place)(void *context, bool optimized, prof_error *err); /* before each run */
    void *context;
    void (*progress)(double done); /* from 0 to 1; may be NULL */
};

/* Runs the command on the two builds in turn, the plain one first. Fails as soon as a run does. */
bool time_builds(const struct timing_request *request, struct comparison *result, prof_error *err);

struct compare_request {
    const char *command; /* for the shell */
    const struct stash *plain, *optimized;
    void (*progress)(double done); /* from 0 to 1; may be NULL */
};

/* time_builds with two stashes. Leaves the optimised binaries in place. */
bool compare_builds(const struct compare_request *request, struct comparison *result,
                    prof_error *err);
/* From each pair's natural logarithm of plain time over optimised time; `pairs` is at least 2. */
struct comparison comparison_of(const double *log_ratios, size_t pairs);
bool comparison_is_clearly_slower(const struct comparison *comparison);

#endif
