/* The plan: every package that the survey saw or a package manager recorded, and its ruling. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/course.h"

struct plan_item {
    struct package package;            /* need not exist in the store */
    const struct package_usage *usage; /* NULL if the survey did not see it */
    const char *manager;
    struct course course;
    file_rates rates;
    struct package_facts facts; /* without its texts, which the ruling's reason quotes */
    struct ruling ruling;
    bool is_damaged; /* then only its name, its usage and the ruling are of use */
};

struct plan {
    struct usage usage;
    struct usage_ranking ranking;
    VEC(struct plan_item) items; /* busiest first */
    double budget, slowdown;     /* of the machine: what is allowed, and what the plan expects */
};

/*
 * `look` is EVIDENCE_READ, which changes nothing, or EVIDENCE_RECORD. A package with a damaged
 * record is left, with that reason. Clear the plan after a failure too.
 */
bool plan_make(struct store *store, enum evidence_look look, struct plan *plan, prof_error *err);
/* NULL if the plan does not have it. */
const struct plan_item *plan_find(const struct plan *plan, const char *name);
void plan_clear(struct plan *plan);

#endif
