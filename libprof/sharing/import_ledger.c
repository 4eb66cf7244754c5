#include "sharing/import_ledger.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "profile/merge.h"
#include "store/runs.h"

bool import_ledger_open(struct import_ledger *ledger, const struct store *store, const char *name,
                        prof_error *err)
{
    struct package *package = &ledger->package;
    struct run_list list = {0};
    bool ok = package_load(store, name, package, err) &&
              stored_read_origins(stored_local_path(package).s, &ledger->own, err) &&
              stored_imports(package, &ledger->imports, err) && runs_scan(store, &list, err);
    const struct run_span files = runs_of_package(&list, name);
    vec_each (file, &files)
        ok = ok && (origin_merge(&ledger->own, &file->origin) || fail_memory(err));
    /* No export of this store can be ahead of the store. */
    const struct origin whole = {.id = package->origin, .sequence = UINT64_MAX};
    ok = ok && (!whole.id || origin_merge(&ledger->own, &whole) || fail_memory(err));
    runs_clear(&list);
    return ok;
}

void import_ledger_close(struct import_ledger *ledger)
{
    package_clear(&ledger->package);
    profile_clear(&ledger->own);
    stored_imports_clear(&ledger->imports);
}

static bool holds(const struct profile *holder, const struct origin *origin)
{
    const struct origin *held = origin_find(holder, origin->id);
    return held && held->sequence >= origin->sequence;
}

static bool holds_all(const struct import_ledger *ledger, const struct profile *profile)
{
    vec_each (origin, &profile->origins) {
        bool held = holds(&ledger->own, origin);
        vec_each (import, &ledger->imports)
            held = held || (!import->replaced && holds(&import->head, origin));
        if (!held)
            return false;
    }
    return true;
}

static bool check_overlap(const struct import_ledger *ledger, const struct profile *profile,
                          prof_error *err)
{
    if (profile_overlap(profile, &ledger->own) != OVERLAP_NONE)
        return fail_invalid(err, "it partly overlaps this store's own runs, which would count "
                                 "twice; import the bundles that it was merged from");
    vec_each (import, &ledger->imports) {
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

static bool write_import(struct import_ledger *ledger, struct profile *profile, uint64_t *new_runs,
                         prof_error *err)
{
    const struct path path = path_for(&ledger->package, profile);
    if (!stored_write(&ledger->package, path.s, profile, err))
        return false;
    *new_runs = profile_runs(profile);
    vec_each (import, &ledger->imports) {
        if (import->replaced || profile_overlap(profile, &import->head) != OVERLAP_COVERS)
            continue;
        const uint64_t had = profile_runs(&import->head);
        *new_runs -= had < *new_runs ? had : *new_runs;
        import->replaced = true;
    }
    struct stored_import *import = vec_push(&ledger->imports);
    return (import && (import->path = strdup(path.s)) && origins_merge(&import->head, profile)) ||
           fail_memory(err);
}

/* The steps after the profile is on disk, which a killed import may have left undone. */
static bool settle(struct import_ledger *ledger, const struct profile *profile, prof_error *err)
{
    struct package *package = &ledger->package;
    vec_each (import, &ledger->imports) {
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

bool import_ledger_add(struct import_ledger *ledger, struct profile *profile, bool *is_new,
                       uint64_t *new_runs, prof_error *err)
{
    *is_new = !holds_all(ledger, profile);
    *new_runs = 0;
    return (!*is_new || (check_overlap(ledger, profile, err) &&
                         write_import(ledger, profile, new_runs, err))) &&
           settle(ledger, profile, err);
}
