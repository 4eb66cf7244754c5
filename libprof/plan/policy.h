/* Which kind of build a package manager's package gets. */
#ifndef PLAN_POLICY_H
#define PLAN_POLICY_H

#include "profile/profile.h"
#include "stage/stage.h"

struct decision {
    bool recorded; /* the store is to hear of this build */
    bool wrapped, hermetic;
    enum build_mode mode;
    struct path reason; /* why it is skipped, or "" */
    bool barred;
    uint64_t compiler;
    struct profile profile; /* to optimise with */
};

/* Clear the decision's profile in either case. */
bool policy_decide(struct store *store, const struct stage_request *request,
                   struct decision *decision, prof_error *err);

#endif
