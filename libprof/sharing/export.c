#include "sharing/export.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "package/collect.h"
#include "package/profile_files.h"
#include "profile/trim.h"

/* Drawn no sooner, so that copies of a machine's image each get their own. */
static bool draw_origin(const struct store *store, struct package *package, prof_error *err)
{
    if (package->origin)
        return true;
    if (store_is_manageable(store->dir.s)) {
        package->origin = hash_random();
        return package_save(package, err);
    }
    /* With nowhere to note it, it has to come out the same each time. */
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    package->origin = hash_and_str(hash_str(host), package->dir) | 1;
    warn_to(store->warner,
            "%s is read-only and cannot note this export; do not import it together with one that "
            "is made once the store is writable, or its runs count twice",
            store->dir.s);
    return true;
}

static bool list_runs(const struct store *store, const char *name, struct strv *paths,
                      prof_error *err)
{
    struct run_list list;
    const bool ok = runs_scan(store, &list, err);
    runs_warn(store, &list);
    const struct run_span files = runs_of_package(&list, name);
    vec_each (file, &files)
        if (!file->repeated)
            strv_add(paths, file->path);
    runs_clear(&list);
    return ok && (!paths->failed || fail_memory(err));
}

static bool add_run_file(const struct store *store, const char *path, bool is_public,
                         struct bundle *bundle, prof_error *err)
{
    struct buf content = {0}, packed = {0};
    prof_error cause;
    bool added = run_read(store, path, &content, &cause);
    if (added && (!run_file_pack(content.data, content.len, is_public, &packed, &cause) ||
                  !bundle_add_run(bundle, &packed, 1, &cause)))
        added = fail_in(&cause, run_full_path(store, path).s);
    buf_free(&content);
    buf_free(&packed);
    if (!added && cause.code == PROF_ERROR_MEMORY)
        return fail_memory(err);
    if (!added)
        warn_to(store->warner, "skipping %s", cause.message);
    return true;
}

bool export_bundle(struct store *store, const char *name, bool is_public, struct bundle *bundle,
                   prof_error *err)
{
    struct package package;
    struct profile profile = {0};
    struct strv untranslated = {0};
    if (!store_lock(store, err))
        return false;
    bool ok = package_load(store, name, &package, err);
    const bool is_readable = ok && package.exists && stored_is_readable(&package);
    if (ok && !is_readable && fs_exists(stored_local_path(&package).s))
        warn_to(store->warner, "you may not read the profile of '%s', so it is left out", name);
    if (is_readable)
        ok = draw_origin(store, &package, err);
    if (ok)
        ok = is_readable ? collect_own(store, &package, &profile, &untranslated, err)
                         : list_runs(store, name, &untranslated, err);
    for (size_t i = 0; ok && i < untranslated.len; i++)
        ok = add_run_file(store, untranslated.at[i], is_public, bundle, err);
    store_unlock(store);
    if (is_public)
        profile_drop_private(&profile);
    if (ok && !profile.origins.len && !bundle->runs.len)
        ok = fail_as(err, PROF_ERROR_NO_PROFILE,
                     "%s has no runs of '%s'; 'profctl status' lists what it has", store->dir.s,
                     name);
    if (ok)
        ok = bundle_set_profile(bundle, name, &profile, err);
    strv_free(&untranslated);
    profile_clear(&profile);
    package_clear(&package);
    return ok;
}
