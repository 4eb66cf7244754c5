#include "sharing/held_runs.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "profile/merge.h"
#include "store/runs.h"

bool held_runs_open(struct held_runs *held, const struct store *store, const char *name,
                    prof_error *err)
{
    struct package *package = &held->package;
    if (!package_load(store, name, package, err))
        return false;
    if (!stored_read_origins(stored_local_path(package).s, &held->own, err))
        return false;
    if (!stored_imports(package, &held->imports, err))
        return false;
    /* No export of this store can be ahead of the store. */
    const struct origin this_store = {.id = package->origin, .sequence = UINT64_MAX};
    if (this_store.id && !origin_merge(&held->own, &this_store))
        return fail_memory(err);
    struct run_list list = {0};
    bool ok = runs_scan(store, &list, err);
    const struct run_span files = runs_of_package(&list, name);
    for (size_t i = 0; ok && i < files.len; i++)
        ok = origin_merge(&held->own, &files.at[i].origin) || fail_memory(err);
    runs_clear(&list);
    return ok;
}

void held_runs_close(struct held_runs *held)
{
    package_clear(&held->package);
    profile_clear(&held->own);
    stored_imports_clear(&held->imports);
}

static bool holds(const struct profile *holder, const struct origin *origin)
{
    const struct origin *held = origin_find(holder, origin->id);
    return held && held->sequence >= origin->sequence;
}

static bool holds_all(const struct held_runs *held, const struct profile *profile)
{
    vec_each (origin, &profile->origins) {
        bool is_held = holds(&held->own, origin);
        vec_each (import, &held->imports)
            is_held = is_held || (!import->replaced && holds(&import->head, origin));
        if (!is_held)
            return false;
    }
    return true;
}

static bool check_overlap(const struct held_runs *held, const struct profile *profile,
                          prof_error *err)
{
    if (profile_overlap(profile, &held->own) != OVERLAP_NONE)
        return fail_invalid(err, "it partly overlaps this store's own runs, which would count "
                                 "twice; import the bundles that it was merged from");
    vec_each (import, &held->imports) {
        const enum overlap overlap = profile_overlap(profile, &import->head);
        if (!import->replaced && overlap != OVERLAP_NONE && overlap != OVERLAP_COVERS)
            return fail_invalid(err, "it partly overlaps an earlier import, so some runs would "
                                     "count twice; import a bundle that has all of that one's");
    }
    return true;
}

static struct path path_for(const struct package *package, const struct profile *profile)
{
    uint64_t name = 0;
    vec_each (origin, &profile->origins)
        name = hash_and_u64(hash_and_u64(name, origin->id), origin->sequence);
    return path_of("%s/imports/%016" PRIx64 ".profile", package->dir, name);
}

static bool write_import(struct held_runs *held, struct profile *profile, uint64_t *new_runs,
                         prof_error *err)
{
    const struct path path = path_for(&held->package, profile);
    if (!stored_write(&held->package, path.s, profile, err))
        return false;
    *new_runs = profile_runs(profile);
    vec_each (import, &held->imports) {
        if (import->replaced || profile_overlap(profile, &import->head) != OVERLAP_COVERS)
            continue;
        const uint64_t had = profile_runs(&import->head);
        *new_runs -= had < *new_runs ? had : *new_runs;
        import->replaced = true;
    }
    struct stored_import *import = vec_push(&held->imports);
    if (!import || !(import->path = strdup(path.s)))
        return fail_memory(err);
    return origins_merge(&import->head, profile) || fail_memory(err);
}

/* The steps after the profile is on disk, which a killed import may have left undone. */
static bool settle(struct held_runs *held, const struct profile *profile, prof_error *err)
{
    struct package *package = &held->package;
    vec_each (import, &held->imports) {
        if (!import->replaced || !import->path)
            continue;
        if (unlink(import->path) != 0 && errno != ENOENT)
            return fail_errno(err, import->path);
        free(import->path);
        import->path = NULL;
    }
    /* Run files count towards the readiness of their own binaries instead. */
    bool is_foreign = false;
    vec_each (origin, &profile->origins)
        is_foreign |= !origin->binary && origin->id != package->origin;
    if (package->exists && (package->imported || !is_foreign))
        return true;
    package->imported |= is_foreign;
    return package_save(package, err);
}

bool held_runs_add(struct held_runs *held, struct profile *profile, bool *is_new,
                   uint64_t *new_runs, prof_error *err)
{
    *is_new = !holds_all(held, profile);
    *new_runs = 0;
    if (*is_new &&
        (!check_overlap(held, profile, err) || !write_import(held, profile, new_runs, err)))
        return false;
    return settle(held, profile, err);
}
