/* Packages that apt, pacman or dnf installed: building them locally, and when to install a build.
 */
#ifndef PLAN_DISTRIBUTION_H
#define PLAN_DISTRIBUTION_H

#include "plan/evaluate.h"

/*
 * Plans a build in `mode` of each installed package, named by its source or by a binary package.
 * Root first becomes the store's owner, for good. Clear the plan after a failure too.
 */
bool distribution_plan(struct store *store, char *const *names, const char *mode,
                       evaluation_list *plan, prof_error *err);

/* Corrects a plan by what is installed now: updates, removals, and builds that wait to be
 * installed. */
void distribution_judge(evaluation_list *plan, bool install);

/*
 * Gives an installed package's record the manager, version and recipe by which a replay builds it
 * from the distribution's source. Saves nothing.
 */
bool distribution_adopt(struct package *package, bool install, prof_error *err);

/*
 * After a build, if the user has asked for it now or before: installs the build, or if it came to
 * nothing, takes away an earlier one that still counts.
 */
bool distribution_deliver(struct store *store, struct evaluation *item, prof_error *err);

/* Puts the distribution's build back and leaves the package alone from then on. Keeps its profile.
 */
bool distribution_restore(struct store *store, const char *name, prof_error *err);

#endif
