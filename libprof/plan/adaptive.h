/* The adaptive mode's part in `evaluate`: it turns the plan into verdicts, and keeps the courses.
 */
#ifndef PLAN_ADAPTIVE_H
#define PLAN_ADAPTIVE_H

#include "plan/evaluate.h"
#include "plan/plan.h"

/*
 * Replaces the verdicts on packages that are in training, or whose manager is in this mode. With
 * `add`, busy packages that the store does not know join the list.
 */
bool adaptive_judge(const struct store *store, const struct plan *plan, bool add,
                    evaluation_list *list, prof_error *err);
/* evaluate_package, which also takes a package of the plan a step along its course. */
void adaptive_evaluate(struct store *store, const struct plan *plan, struct evaluation *item,
                       char *const *options);

/* A manager that is not in this mode, though the plan would train a package of its; or NULL. */
const char *adaptive_unwilling_manager(const struct plan *plan);

#endif
