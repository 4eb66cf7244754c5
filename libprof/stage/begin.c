/* The first step of a hook: the decision, and the folder that the build writes to. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "manager/manager.h"
#include "package/lifecycle.h"
#include "plan/policy.h"
#include "stage/stage.h"

static bool inside_session(void)
{
    const char *dir = getenv(SESSION_VARIABLE);
    struct session outer;
    return dir && *dir && session_read(dir, &outer, NULL);
}

/* A package may record its compiler's path, so the wrapper's links go where they last. */
static struct path choose_cache(const struct store *store, const struct stage_request *request,
                                const struct stage *stage)
{
    if (stage->hermetic || (request->has_user && strpbrk(store->dir.s, ": ")))
        return stage->session.dir;
    return request->has_user ? path_of("%s/cache/%u", store->dir.s, (unsigned)request->user)
                             : session_choose_cache(store, &stage->session);
}

static bool give_to_build_user(const struct stage *stage, prof_error *err)
{
    const struct session *session = &stage->session;
    const struct path paths[] = {session->cache_dir,
                                 session_snapshot(session),
                                 session_traces(session),
                                 session->log,
                                 path_of("%s/session", session->dir.s),
                                 session->dir};
    for (size_t i = 0; stage->user && i < COUNT_OF(paths); i++)
        if (lchown(paths[i].s, stage->user, (gid_t)-1) != 0 && errno != ENOENT)
            return fail_errno(err, paths[i].s);
    return true;
}

static bool start_session(const struct store *store, const struct stage_request *request,
                          const struct profile *profile, struct stage *stage, prof_error *err)
{
    struct session *session = &stage->session;
    if (!stage->hermetic && !store_create(store, err))
        return false;
    session->cache_dir = choose_cache(store, request, stage);
    if (!fs_make_dirs(session->cache_dir.s, 0755, err))
        return false;
    if (!session_start(session, err))
        return false;
    if (session_optimizes(session) &&
        !snapshot_write(session, profile, &stage->package.snapshot, err))
        return false;
    return give_to_build_user(stage, err);
}

static bool draft_record(const struct stage_request *request, const struct decision *decision,
                         struct stage *stage, prof_error *err)
{
    struct package *package = &stage->package;
    if (!package_load_from(stage->dir.s, request->package, package, err))
        return false;
    package->phase = *decision->reason.s ? PHASE_SKIPPED : phase_of_mode(decision->mode);
    package->stage = hash_random();
    package->compiler = decision->compiler;
    package->barred = decision->barred;
    package->one_in = stage->session.one_in = decision->one_in;
    package->optimized_too = stage->session.optimized_too =
        session_makes_twins(&stage->session) && profile_total(&decision->profile);
    strv_extend(&package->recipe, request->recipe);
    if (!package_set_text(&package->reason, decision->reason.s, err))
        return false;
    if (!package_set_text(&package->manager, request->manager, err))
        return false;
    return package_set_text(&package->version, request->version, err);
}

static bool create(const struct store *store, const struct stage_request *request,
                   const struct decision *decision, struct stage *stage, prof_error *err)
{
    if (!fs_make_dirs(request->dir, 0755, err))
        return false;
    *stage = (struct stage){
        .dir = path_real(request->dir),
        .session = session_for(store, request->package, decision->mode, request->root),
        .wrapped = decision->wrapped,
        .hermetic = decision->hermetic,
        .user = geteuid() == 0 ? request->user : 0,
    };
    stage_place_session(stage);
    if (!draft_record(request, decision, stage, err))
        return false;
    if (stage->wrapped && !start_session(store, request, &decision->profile, stage, err))
        return false;
    return stage_save(stage, err);
}

bool stage_begin(struct store *store, const struct stage_request *request, struct stage *stage,
                 prof_error *err)
{
    *stage = (struct stage){0};
    if (!manager_named(request->manager))
        return fail_invalid(err, "unknown package manager '%s'", request->manager);
    /* The caller may have named any folder, so only an earlier stage's own files go. */
    static const char *const parts[] = {"build", "record", "stage"};
    for (size_t i = 0; stage_exists(request->dir) && i < COUNT_OF(parts); i++)
        if (!fs_remove_tree(path_of("%s/%s", request->dir, parts[i]).s, err))
            return false;
    if (inside_session())
        return true;
    struct decision decision;
    bool ok = policy_decide(store, request, &decision, err);
    if (ok && decision.recorded)
        ok = create(store, request, &decision, stage, err);
    profile_clear(&decision.profile);
    return ok;
}
