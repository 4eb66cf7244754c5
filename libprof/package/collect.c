#include "package/collect.h"

#include "base/fs.h"
#include "package/profile_files.h"
#include "profile/merge.h"
#include "profile/plausible.h"
#include "profile/scale.h"
#include "toolchain/registry/registry.h"

bool collect_raw(const void *data, size_t len, struct run_summary *summary, struct profile *raw,
                 prof_error *err)
{
    struct target *target = target_put(raw, "");
    if (!target)
        return fail_memory(err);
    if (!run_file_decode(data, len, summary, target, err) || !profile_is_plausible(raw, err))
        return false;
    if (!backend_named(summary->family))
        return fail_invalid(err, "written for an unknown compiler");
    return summary->origin.id != summary->origin.binary ||
           fail_invalid(err, "its origin is forged");
}

bool collect_run_data(const struct package *package, const void *data, size_t len,
                      struct profile *profile, prof_error *err)
{
    struct profile raw = {0};
    struct run_summary summary;
    bool ok = collect_raw(data, len, &summary, &raw, err);
    if (ok) {
        const struct run_context context = {package->dir, summary.origin.binary, summary.runs,
                                            summary.sum_max};
        ok = backend_named(summary.family)->resolve(&context, raw.targets.at, profile, err);
    }
    profile_clear(&raw);
    if (!ok || !profile_is_plausible(profile, err))
        return false;
    return origin_merge(profile, &summary.origin) || fail_memory(err);
}

bool collect_bundled_run(const struct package *package, const struct bundle_run *run,
                         struct profile *profile, prof_error *err)
{
    prof_error cause;
    if (!collect_run_data(package, run->data.data, run->data.len, profile, &cause))
        return fail_as(err, cause.code, "a run file in it: %s%s", cause.message,
                       cause.code == PROF_ERROR_NOT_FOUND ? "; import it where that was made" : "");
    profile_scale(profile, run->weight);
    vec_free(&profile->origins);
    if (!bundle_run_list_origins(run, profile))
        return fail_memory(err);
    return profile_is_plausible(profile, err);
}

bool collect_run(const struct store *store, const struct package *package, const char *path,
                 struct profile *profile, prof_error *err)
{
    struct buf content = {0};
    bool ok = run_read(store, path, &content, err);
    if (ok && !collect_run_data(package, content.data, content.len, profile, err))
        ok = fail_in(err, run_full_path(store, path).s);
    buf_free(&content);
    return ok;
}

/* Sets `*added` unless the file is of no use. Only a lack of memory is an error. */
static bool add_run(const struct store *store, const struct package *package,
                    const struct stored_run *file, struct profile *into, bool *added,
                    struct strv *untranslated, prof_error *err)
{
    struct profile run = {0};
    prof_error cause;
    *added = collect_run(store, package, file->path, &run, &cause);
    /* Its owner may have put another file in its place since the scan. */
    if (*added && !origin_find(&run, file->origin.id))
        *added = fail(&cause, "%s: replaced while it was read", run_full_path(store, file->path).s);
    if (!*added && cause.code == PROF_ERROR_NOT_FOUND && untranslated)
        strv_add(untranslated, file->path);
    else if (!*added && cause.code != PROF_ERROR_MEMORY)
        warn_to(store->warner, "skipping %s", cause.message);
    const bool ok = *added ? profile_merge(into, &run) : cause.code != PROF_ERROR_MEMORY;
    profile_clear(&run);
    return (ok && !(untranslated && untranslated->failed)) || fail_memory(err);
}

static bool add_imports(const struct package *package, struct profile *into, prof_error *err)
{
    import_list imports = {0};
    bool ok = stored_imports(package, &imports, err);
    vec_each (import, &imports) {
        struct profile part = {0};
        if (ok && !import->replaced)
            ok = stored_read(package, import->path, &part, err);
        if (ok && !profile_merge(into, &part))
            ok = fail_memory(err);
        profile_clear(&part);
    }
    stored_imports_clear(&imports);
    return ok;
}

/* Others know this store's runs by one origin, whose sequence grows with every one of them. */
static bool sum_origins(struct profile *profile, uint64_t id)
{
    struct origin whole = {.id = id};
    vec_each (origin, &profile->origins) {
        whole.sequence = saturating_add(whole.sequence, origin->sequence);
        whole.runs = saturating_add(whole.runs, origin->runs);
    }
    vec_free(&profile->origins);
    return !whole.sequence || origin_merge(profile, &whole);
}

bool collect_files(const struct store *store, const struct package *package, struct run_span files,
                   struct profile *profile, struct strv *untranslated, prof_error *err)
{
    bool added, ok = stored_read(package, stored_local_path(package).s, profile, err);
    vec_each (file, &files)
        if (ok && !file->repeated && !origin_find(profile, file->origin.id))
            ok = add_run(store, package, file, profile, &added, untranslated, err);
    if (ok && !sum_origins(profile, package->origin))
        ok = fail_memory(err);
    return ok && add_imports(package, profile, err);
}

bool collect_own(struct store *store, const struct package *package, struct profile *profile,
                 struct strv *untranslated, prof_error *err)
{
    struct run_list list;
    if (!runs_open(store, &list, err))
        return false;
    runs_warn(store, &list);
    const bool ok = collect_files(store, package, runs_of_package(&list, package->name), profile,
                                  untranslated, err);
    runs_close(store, &list);
    return ok;
}

/* A published profile may hold runs from here. Then only the one with more runs is used. */
static bool add_fetched(const struct package *package, struct profile *into, prof_error *err)
{
    struct profile fetched = {0};
    bool ok = stored_read(package, stored_fetched_path(package).s, &fetched, err);
    if (ok && profile_overlap(&fetched, into) == OVERLAP_NONE) {
        ok = profile_merge(into, &fetched) || fail_memory(err);
    } else if (ok && profile_runs(&fetched) > profile_runs(into)) {
        profile_clear(into);
        *into = fetched;
        return true;
    }
    profile_clear(&fetched);
    return ok;
}

bool collect_profile(struct store *store, const struct package *package, struct profile *profile,
                     prof_error *err)
{
    if (!collect_own(store, package, profile, NULL, err))
        return false;
    return add_fetched(package, profile, err);
}

bool collect_named(struct store *store, const char *name, struct package *package,
                   struct profile *profile, prof_error *err)
{
    *package = (struct package){0};
    if (!store_lock(store, err))
        return false;
    bool ok = package_load(store, name, package, err);
    if (ok && !package->exists)
        ok = fail_as(err, PROF_ERROR_NO_PROFILE,
                     "%s has no build or profile of '%s'; 'profctl status' lists what it has",
                     store->dir.s, name);
    if (ok)
        ok = collect_profile(store, package, profile, err);
    store_unlock(store);
    return ok;
}

bool run_is_current(const struct package *package, const struct stored_run *file)
{
    vec_each (binary, &package->binaries)
        if (binary->id == file->origin.binary)
            return true;
    return false;
}

/* Once a file is gone its origin cannot come back, so it joins a sum under its binary's ID. */
static bool retire_origin(struct profile *profile, uint64_t id)
{
    struct origin *origin = origin_find(profile, id);
    if (!origin || origin->id == origin->binary)
        return true;
    const struct origin retired = *origin;
    for (profile->origins.len--; origin < profile->origins.at + profile->origins.len; origin++)
        origin[0] = origin[1];
    struct origin *tally = origin_put(profile, retired.binary);
    if (tally)
        *tally = (struct origin){retired.binary, saturating_add(tally->sequence, retired.sequence),
                                 saturating_add(tally->runs, retired.runs), retired.binary};
    return tally != NULL;
}

struct fold {
    struct store *store;
    const struct package *package;
    struct profile local;
    VEC(struct stored_run *) held; /* the files whose runs `local` holds */
};

static bool take_file(struct fold *fold, struct stored_run *file, prof_error *err)
{
    prof_error cause;
    bool held = origin_find(&fold->local, file->origin.id);
    if (!run_seal(fold->store, file, &cause)) {
        if (!file->in_use)
            warn_to(fold->store->warner, "leaving %s", cause.message);
        return cause.code != PROF_ERROR_MEMORY || fail_memory(err);
    }
    if (!held && !file->repeated &&
        !add_run(fold->store, fold->package, file, &fold->local, &held, NULL, err))
        return false;
    return !held || vec_add(&fold->held, file) || fail_memory(err);
}

/* The profile is committed with the files' origins before any file goes, so none counts twice. */
static bool commit(struct fold *fold, prof_error *err)
{
    const struct path path = stored_local_path(fold->package);
    if (!stored_write(fold->package, path.s, &fold->local, err))
        return false;
    bool all_removed = true;
    vec_each (file, &fold->held) {
        prof_error cause;
        if (!run_remove(fold->store, (*file)->path, &cause)) {
            warn_to(fold->store->warner, "leaving %s", cause.message);
            all_removed = false;
        }
    }
    if (!all_removed)
        return true;
    vec_each (file, &fold->held)
        if (!retire_origin(&fold->local, (*file)->origin.id))
            return fail_memory(err);
    return stored_write(fold->package, path.s, &fold->local, err);
}

bool collect_fold(struct store *store, const struct package *package, struct run_span files,
                  run_filter *keep, size_t *folded, prof_error *err)
{
    struct fold fold = {.store = store, .package = package};
    bool ok = true, loaded = false;
    vec_each (file, &files) {
        if (keep && keep(package, file) && !str_ends(file->path, ".sealed"))
            continue;
        if (!loaded)
            ok = stored_read(package, stored_local_path(package).s, &fold.local, err);
        loaded = true;
        if (ok)
            ok = take_file(&fold, file, err);
    }
    if (ok && fold.held.len)
        ok = commit(&fold, err);
    *folded = fold.held.len;
    vec_free(&fold.held);
    profile_clear(&fold.local);
    return ok;
}

bool collect_fold_package(struct store *store, const struct package *package, run_filter *keep,
                          prof_error *err)
{
    struct run_list list;
    size_t folded;
    if (!runs_open(store, &list, err))
        return false;
    const bool ok =
        collect_fold(store, package, runs_of_package(&list, package->name), keep, &folded, err);
    runs_close(store, &list);
    return ok;
}
