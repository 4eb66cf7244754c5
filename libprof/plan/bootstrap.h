/*
 * A compiler that builds itself. Its installed stage is built by the stage before, which the
 * wrapper never sees, and the last two stages must be equal. So a new version is bootstrapped
 * plainly, and only then rebuilt with a profile: in one stage, by itself.
 */
#ifndef PLAN_BOOTSTRAP_H
#define PLAN_BOOTSTRAP_H

#include "store/store.h"

/* Borrows all that it points to. */
struct bootstrap_request {
    const char *manager, *package, *version;
    const char *compiler; /* the one in use, as in CC */
    char *const *recipe;
};

/*
 * Fails, with the reason, unless this build may be done in one stage. Where the distribution has no
 * binary to go back to, it first archives the installed compiler in STORE/fallback.
 */
bool bootstrap_allow_one_stage(const struct store *store, const struct bootstrap_request *request,
                               prof_error *err);
/* Adds the NAME=VALUE that makes this manager's recipe build one stage, unless it is set already.
 */
void bootstrap_add_environment(const char *manager, struct strv *env);

#endif
