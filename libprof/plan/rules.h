/* The adaptive mode's rules: from what is known of a package to what is done next. All are pure. */
#ifndef PLAN_RULES_H
#define PLAN_RULES_H

#include "evidence/evidence.h"
#include "plan/usage.h"

enum standing {
    STANDING_PLAIN,
    STANDING_BY_HAND, /* instrumented in another mode, or given a profile: the usual rules apply */
    STANDING_TRAINING,
    STANDING_REFINING, /* optimised once, and still in training */
    STANDING_OPTIMIZED,
};

/* The texts may be NULL. */
struct package_facts {
    enum standing standing;
    const char *excluded; /* why it cannot be trained at all */

    double cpu_seconds;    /* that the survey saw */
    double seconds_a_day;  /* the same, as a rate */
    double cpu_share;      /* of all that the survey saw */
    double packaged_share; /* of what it saw in packages */
    double build_seconds;  /* the CPU time of one plain build */

    uint64_t one_in; /* one run in this many counts; 1 stands for full counters */
    bool chosen;     /* by the user, and not from the budget */
    struct evidence evidence;
    uint64_t days_trained, max_instrumented_days;
    const char *obstacle; /* why its busiest file records no runs */

    const char *gave_up;  /* why its last training came to nothing */
    uint64_t days_rested; /* since that training, fruitful or not, ended */
    bool stale;           /* its source has moved away from its profile since then */
    double drift;         /* see use_drift */

    const char *failure; /* of the last rebuild */
    uint64_t days_since_failure;
};

enum action {
    ACTION_LEAVE,
    ACTION_QUEUE, /* it would be trained, but the budget is spent */
    ACTION_TRAIN,
    ACTION_WAIT,
    ACTION_REFINE, /* optimise, and go on training */
    ACTION_FINISH, /* optimise, and end training */
    ACTION_ABANDON,
};
/* Both REFINE and FINISH are "optimize". */
const char *action_name(enum action action);

struct ruling {
    enum action action;
    char reason[512];
    double payback_days; /* until the time saved equals that of its rebuilds; INFINITY if unused */
    double slowdown;     /* of the machine, by its training; 0 if it is not to be in training */
    bool chosen;
};

struct ruling rule_on(const struct package_facts *facts);
/*
 * Starts training in the order of payback while the sum of slowdowns stays within the budget, and
 * queues the rest. What is under way, or is the user's own choice, goes first and is never queued.
 */
void fit_budget(struct ruling **rulings, size_t count, double budget);

/* The smallest N for which counting one run in N slows a package by no more than the budget. */
uint64_t one_in_for_budget(double budget);
/* A guess, for a package whose build has not been timed. */
double build_seconds_for_size(uint64_t bytes);

/* How much CPU time a file took, under a key that outlasts changes of version in its name. */
struct file_rate {
    uint64_t key, us_a_day;
};
typedef VEC(struct file_rate) file_rates;

/* Fills an empty list; false when memory is short. */
bool rates_of_usage(const struct package_usage *usage, uint64_t watched_us, file_rates *rates);
/* The share of today's time that is in files which were far less busy then; 0 if that is unknown.
 */
double use_drift(const file_rates *then, const file_rates *now);

#endif
