/* Which kind of build a package manager's package gets. */
#ifndef PLAN_POLICY_H
#define PLAN_POLICY_H

#include <sys/types.h>

#include "manager/manager.h"
#include "profile/profile.h"
#include "wrapper/session.h"

/* What a hook says of the build that is about to begin. */
struct stage_request {
    const char *dir, *manager, *package, *version, *root;
    const char *mode;     /* as in PROFCTL_MODE; NULL or "" if nothing has chosen one */
    const char *skip;     /* why the recipe opts out, or NULL */
    const char *bundle;   /* or NULL */
    const char *compiler; /* the default one, as in CC */
    bool has_user;        /* the package manager has a user for its builds */
    uid_t user;
    char *const *recipe;
};

struct decision {
    bool recorded; /* the store is to hear of this build */
    bool wrapped, hermetic;
    enum build_mode mode;
    struct path reason; /* why it is skipped, or "" */
    bool barred;
    uint64_t compiler;
    unsigned one_in;        /* for MODE_INSTRUMENT; above 1, the counters go into twins */
    struct profile profile; /* to optimise with; with twins, the binaries that carry them */
};

/* Why the `skip` setting leaves the package alone, or NULL. */
const char *policy_skip_reason(const struct store *store, const char *name);

/* Clear the decision's profile in either case. */
bool policy_decide(struct store *store, const struct stage_request *request,
                   struct decision *decision, prof_error *err);

#endif
