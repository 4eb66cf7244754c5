/* Building packages again as they were built, now with their profiles. */
#ifndef PLAN_EVALUATE_H
#define PLAN_EVALUATE_H

#include "store/package.h"

enum verdict {
    VERDICT_LEFT,    /* there is nothing to do for it */
    VERDICT_WAITING, /* it has not run enough */
    /* These are the plan. */
    VERDICT_OPTIMIZE,
    VERDICT_REBUILD_PLAINLY,
    VERDICT_REBUILD, /* from the distribution's source, in the item's mode */
    VERDICT_TRAIN,   /* in the adaptive mode */
    VERDICT_INSTALL,
    /* And these are how it went. */
    VERDICT_OPTIMIZED,
    VERDICT_INSTRUMENTED,
    VERDICT_PLAIN,
    VERDICT_FAILED,
};
const char *verdict_name(enum verdict verdict);
bool verdict_is_planned(enum verdict verdict);

struct evaluation {
    struct package package;
    enum verdict verdict;
    struct buf reason;
    const char *keep_in; /* a folder for copies of the next build's binaries, or NULL */
    const char *mode;    /* for the hook, if the verdict does not imply it */
    bool install;        /* the new build is to replace the installed one */
    bool installed;
};
void evaluation_conclude(struct evaluation *item, enum verdict verdict, const char *reason);
typedef VEC(struct evaluation) evaluation_list;

/*
 * Flushes, then judges the named packages, or all. A name without a slot stands for every slot.
 * Root first becomes the store's owner, for good.
 */
bool evaluate_plan(struct store *store, char *const *names, bool force, evaluation_list *plan,
                   prof_error *err);
/* Carries out a planned verdict. `options` are for the package manager, and may be NULL. */
void evaluate_package(struct store *store, struct evaluation *item, char *const *options);
void evaluate_clear(evaluation_list *plan);

#endif
