#include "package/commit.h"

#include <string.h>

#include "match/share.h"
#include "package/advice.h"
#include "package/collect.h"
#include "package/effort.h"
#include "profile/file.h"
#include "twin/switches.h"

/* Every package manager puts its own revision after the last dash. */
static size_t upstream_length(const char *version)
{
    const char *dash = strrchr(version, '-');
    return dash ? (size_t)(dash - version) : strlen(version);
}

static bool upstream_differs(const char *earlier, const char *version)
{
    const size_t len = upstream_length(earlier);
    return len && (len != upstream_length(version) || memcmp(earlier, version, len) != 0);
}

/* Whether some source has another text than in the last instrumented build that finished. */
static bool sources_changed(const struct package *package, const struct build_log *log)
{
    struct build_log earlier = {0};
    struct map known = {0}; /* sources, and sources with their texts */
    bool changed = false;
    for (size_t i = package->builds.len; !earlier.periods.len && i--;)
        if (package->builds.at[i].phase == PHASE_INSTRUMENTED && package->builds.at[i].finished)
            log_read(package_log_path(package, package->builds.at[i].number).s, &earlier, NULL);
    vec_each (call, &earlier.calls)
        vec_each (source, &call->sources)
            if (source->text && map_put(&known, hash_and_u64(source->key, source->text)))
                map_put(&known, source->key);
    vec_each (call, &log->calls)
        vec_each (source, &call->sources)
            changed |= source->text && map_get(&known, source->key) &&
                       !map_get(&known, hash_and_u64(source->key, source->text));
    map_free(&known);
    log_clear(&earlier);
    return changed;
}

/* New twins train, whatever was said of the last ones. A build that made none has no counters. */
static bool settle_twins(const struct store *store, struct package *package, bool succeeded,
                         prof_error *err)
{
    const bool asked = package->phase == PHASE_INSTRUMENTED && package->one_in > 1;
    if (asked && (package->binaries.len || !package->twinless.len || !succeeded))
        return twin_switch_set(store->dir.s, package->name, TWIN_STOPPED, false, err);
    const bool optimized = package->optimized_too;
    package->one_in = 0;
    package->optimized_too = false;
    if (!asked) {
        package_clear_twinless(package);
        return true;
    }
    const struct twinless_binary *first = package->twinless.at;
    package->phase = optimized ? PHASE_OPTIMIZED : PHASE_SKIPPED;
    return package_set_text(
        &package->reason,
        path_of("nothing could have a twin; %s: %s", path_base(first->path), first->reason).s, err);
}

bool package_commit(struct store *store, struct package *package, const struct ended_build *build,
                    prof_error *err)
{
    const bool instrumented = build->phase == PHASE_INSTRUMENTED;
    bool new_version = false;
    if (instrumented && !*build->reason && build->log && !package_last_build(package)->finished) {
        new_version = upstream_differs(package->instrumented_version, package->version) ||
                      sources_changed(package, build->log);
        if (!package_set_text(&package->instrumented_version, package->version, err))
            return false;
    }
    if (build->log && package->builds.len) {
        package_finish_build(package);
        package_review_effort(package, build->log);
    }
    package->phase = build->phase;
    if (!package_set_text(&package->reason, build->reason, err))
        return false;
    if (!settle_twins(store, package, build->log, err))
        return false;
    if (!package_save(package, err))
        return false;
    /* A tree's instrumented programs may still be in use. Runs that stay unfolded still count. */
    prof_error cause;
    if ((instrumented || *package->manager) &&
        !collect_fold_package(store, package, instrumented ? run_is_current : NULL, &cause))
        warn_to(store->warner, "earlier runs were not folded: %s", cause.message);
    package->epoch += new_version;
    return !new_version || package_save(package, err);
}

bool package_measure_share(struct package *package, const struct session *session,
                           const struct build_log *log, prof_error *err)
{
    struct profile snapshot = {0};
    bool ok = profile_read(session_snapshot(session).s, &snapshot, err);
    if (ok)
        ok = share_of_build(&snapshot, log, session->log.s, session->root.s, package, err);
    package->result.advice = advice_for_build(session, &snapshot, log);
    profile_clear(&snapshot);
    return ok;
}

bool package_skip(struct store *store, const char *name, const char *reason, prof_error *err)
{
    struct package package;
    if (!store_lock(store, err))
        return false;
    bool ok = package_load(store, name, &package, err);
    if (ok)
        ok = package_commit(store, &package, &(struct ended_build){PHASE_SKIPPED, reason, NULL},
                            err);
    package_clear(&package);
    store_unlock(store);
    return ok;
}
