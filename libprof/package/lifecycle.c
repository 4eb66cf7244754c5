#include "package/lifecycle.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "profile/merge.h"
#include "record/units.h"

struct session session_for(const struct store *store, const char *package, enum build_mode mode,
                           const char *root)
{
    const struct settings settings = config_settings(store->config, package);
    return (struct session){
        .mode = mode,
        .package = path_of("%s", package),
        .root = path_real(root),
        .store = store->dir,
        .counters = settings.counters,
        .save_on_signal = settings.save_on_signal,
        .trace_level = settings.trace_level,
        .effort = settings.effort,
        .no_interposition = !settings.interposition,
    };
}

enum package_phase phase_of_mode(enum build_mode mode)
{
    return mode == MODE_INSTRUMENT ? PHASE_INSTRUMENTED
           : mode == MODE_OPTIMIZE ? PHASE_OPTIMIZED
                                   : PHASE_PLAIN;
}

struct path session_choose_cache(const struct store *store, const struct session *session)
{
    const struct path choices[] = {path_in_home("XDG_CACHE_HOME", ".cache", "profctl"),
                                   path_of("%s/cache", store->dir.s)};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (*choices[i].s && !strpbrk(choices[i].s, ": ") &&
            fs_make_dirs(choices[i].s, 0755, NULL) && access(choices[i].s, W_OK) == 0)
            return choices[i];
    return session->dir;
}

bool session_start(const struct session *session, prof_error *err)
{
    if (!fs_make_dirs(session_traces(session).s, 0755, err))
        return false;
    if (!session_write(session, err))
        return false;
    return log_begin_period(session->log.s, err);
}

bool package_read_instrumented_log(const struct package *package, struct build_log *log,
                                   prof_error *err)
{
    for (size_t i = package->builds.len; i--;)
        if (package->builds.at[i].phase == PHASE_INSTRUMENTED)
            return log_read(package_log_path(package, package->builds.at[i].number).s, log, err);
    return true;
}

bool package_read_last_log(const struct package *package, struct build_log *log, prof_error *err)
{
    const struct package_build *last = package_last_build(package);
    return last ? log_read(package_log_path(package, last->number).s, log, err)
                : fail_as(err, PROF_ERROR_NOT_FOUND, "this store has recorded no build of %s",
                          package->name ? package->name : "that file");
}

static bool knows_compile(const struct profile *profile, const struct logged_call *call)
{
    const struct target *target = target_find(profile, call->target);
    vec_each (logged, &call->sources) {
        const struct source *source = target ? source_find(target, logged->key) : NULL;
        if (!source || !variant_find(source, logged->context))
            return false;
    }
    return true;
}

bool snapshot_add_units(const struct package *package, struct profile *profile, prof_error *err)
{
    struct build_log log = {0};
    bool ok = package_read_instrumented_log(package, &log, err);
    vec_each (call, &log.calls) {
        struct profile unit = {0};
        if (ok && call->unit && !knows_compile(profile, call) &&
            profile_read(unit_path(package->dir, call->unit).s, &unit, NULL))
            ok = profile_merge(profile, &unit) || fail_memory(err);
        profile_clear(&unit);
    }
    log_clear(&log);
    return ok;
}

bool snapshot_write(const struct session *session, const struct profile *profile, uint64_t *hash,
                    prof_error *err)
{
    struct buf content = {0};
    profile_encode(profile, PROFILE_WITH_LOOKUP, &content);
    *hash = hash_bytes(buf_str(&content), content.len);
    *hash = hash_and_u64(hash_and_u64(*hash, session->effort), session->no_interposition);
    const bool ok = fs_write(session_snapshot(session).s, &content, FS_PRIVATE, err);
    buf_free(&content);
    return ok;
}

void session_keep_traces(const struct store *store, const struct session *session)
{
    const uint64_t kept = config_settings(store->config, session->package.s).traces_kept;
    const struct path traces = store_traces_dir(store, session->package.s);
    prof_error err;
    if (!trace_store_keep(session_traces(session).s, traces.s,
                          kept < UINT_MAX ? (unsigned)kept : UINT_MAX, &err))
        warn_to(store->warner, "the build's trace was not kept: %s", err.message);
}
