/* Which kind of build a package manager's package gets. */
#ifndef MANAGER_POLICY_H
#define MANAGER_POLICY_H

#include "manager/stage.h"
#include "profile/profile.h"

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
