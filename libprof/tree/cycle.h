/* The policy of `profctl auto`: which step follows which, and what is kept. */
#ifndef TREE_CYCLE_H
#define TREE_CYCLE_H

#include "tree/benchmark.h"
#include "tree/verdict.h"

enum cycle_step {
    STEP_INSTRUMENT,
    STEP_TRAIN,
    STEP_PLAIN, /* for comparison */
    STEP_OPTIMIZE,
    STEP_MEASURE,
    STEP_BACK_TO_PLAIN,
    STEP_DONE,
    STEP_STOPPED,
    STEP_CHECK, /* trains again, after STEP_OPTIMIZE at `max` */
};

/* What a step came to. */
struct step_outcome {
    enum build_verdict verdict; /* BUILD_DONE for a step that builds nothing */
    bool is_trained;            /* after STEP_TRAIN: the programs have run enough */
    bool is_slower;             /* after STEP_MEASURE: clearly so */
    bool needs_check;           /* after STEP_OPTIMIZE */
    bool steps_down;            /* after STEP_CHECK: it failed, and there is a lower effort */
};

enum cycle_step cycle_next(enum cycle_step step, struct step_outcome outcome, bool measures);
/* Whether a build that went so deserves a second try, after the user's clean command. */
bool cycle_cleaning_helps(enum cycle_step step, enum build_verdict verdict);

/* The caller fills in the members up to `progress`, and zeroes the rest. */
struct cycle {
    struct store *store;
    struct tree_request request; /* without a mode */
    const char *train, *bench;   /* shell commands; `bench` may be NULL */
    void (*begins)(const struct cycle *cycle);
    void (*built)(const struct tree_request *request, const struct tree_result *result);
    void (*progress)(double done);

    enum cycle_step step;        /* the one that runs, or that ran last */
    struct step_outcome outcome; /* of that */
    struct tree_result result;   /* of the last build */
    struct comparison comparison;
    struct stash plain, optimized;
};

/* A step that goes wrong is no error: see `*finished`. Clear the cycle in either case. */
bool cycle_run(struct cycle *cycle, bool *finished, prof_error *err);
void cycle_clear(struct cycle *cycle);

#endif
