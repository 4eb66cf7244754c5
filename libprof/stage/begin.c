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

/* The caller may have named any folder, so only a stage's own files go. */
static bool remove_earlier(const char *dir, prof_error *err)
{
    static const char *const parts[] = {"stage", "record", "build"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++)
        ok = fs_remove_tree(path_of("%s/%s", dir, parts[i]).s, err);
    return ok;
}

static bool hand_over(const struct stage *stage, const char *path, prof_error *err)
{
    return !stage->user || lchown(path, stage->user, (gid_t)-1) == 0 || errno == ENOENT ||
           fail_errno(err, path);
}

/* A package may record its compiler's path, so the links are put where they last and all can read.
 */
static bool choose_cache(const struct store *store, const struct stage_request *request,
                         struct stage *stage, prof_error *err)
{
    struct session *session = &stage->session;
    session->cache_dir = path_of("%s/cache/%u", store->dir.s, (unsigned)request->user);
    if (stage->hermetic || (request->has_user && strpbrk(store->dir.s, ": ")))
        session->cache_dir = session->dir;
    else if (!request->has_user)
        session->cache_dir = session_choose_cache(store, session);
    return fs_make_dirs(session->cache_dir.s, 0755, err) &&
           hand_over(stage, session->cache_dir.s, err);
}

static bool start_session(const struct store *store, const struct stage_request *request,
                          const struct profile *profile, struct stage *stage, prof_error *err)
{
    const struct session *session = &stage->session;
    return fs_make_dirs(session->dir.s, 0755, err) &&
           (stage->hermetic || store_create(store, err)) &&
           choose_cache(store, request, stage, err) && session_start(session, err) &&
           (session->mode != MODE_OPTIMIZE ||
            snapshot_write(session, profile, &stage->package.snapshot, err)) &&
           hand_over(stage, session_snapshot(session).s, err) &&
           hand_over(stage, session_traces(session).s, err) &&
           hand_over(stage, session->log.s, err) &&
           hand_over(stage, path_of("%s/session", session->dir.s).s, err) &&
           hand_over(stage, session->dir.s, err);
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
    strv_extend(&package->recipe, request->recipe);
    return package_set_text(&package->reason, decision->reason.s, err) &&
           package_set_text(&package->manager, request->manager, err) &&
           package_set_text(&package->version, request->version, err);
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
    return draft_record(request, decision, stage, err) &&
           (!stage->wrapped || start_session(store, request, &decision->profile, stage, err)) &&
           stage_save(stage, err);
}

bool stage_begin(struct store *store, const struct stage_request *request, struct stage *stage,
                 prof_error *err)
{
    *stage = (struct stage){0};
    if (!manager_named(request->manager))
        return fail_invalid(err, "unknown package manager '%s'", request->manager);
    if (stage_exists(request->dir) && !remove_earlier(request->dir, err))
        return false;
    if (inside_session())
        return true;
    struct decision decision;
    const bool ok = policy_decide(store, request, &decision, err) &&
                    (!decision.recorded || create(store, request, &decision, stage, err));
    profile_clear(&decision.profile);
    return ok;
}
