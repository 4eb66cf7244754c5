#include "upkeep/reset.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "store/runs.h"

/* The folder leaves in one step, so that a kill leaves no half of a package; gc sweeps up. */
static bool remove_folder(const struct store *store, const char *dir, prof_error *err)
{
    const struct path doomed = path_of("%s/packages/.tmp-%016" PRIx64, store->dir.s, hash_random());
    return (rename(dir, doomed.s) == 0 || fail_errno(err, dir)) && fs_remove_tree(doomed.s, err);
}

static bool reset_locked(struct store *store, const char *name, prof_error *err)
{
    struct run_list list;
    const struct path dir = store_package_dir(store, name);
    const bool recorded = fs_exists(dir.s);
    const int claim = recorded ? store_claim_package(store, name, err) : -1;
    if (recorded && claim < 0)
        return false;
    bool ok = runs_scan(store, &list, err);
    const struct run_span files = runs_of_package(&list, name);
    ok = ok && (recorded || files.len || fail(err, "%s has no package '%s'", store->dir.s, name));
    vec_each (file, &files)
        ok = ok && run_remove(store, file->path, err);
    ok = ok && (!recorded || remove_folder(store, dir.s, err));
    runs_clear(&list);
    if (claim >= 0)
        close(claim);
    return ok;
}

bool reset_package(struct store *store, const char *name, prof_error *err)
{
    if (!package_name_check(name, err) || !store_lock(store, err))
        return false;
    const bool ok = reset_locked(store, name, err);
    store_unlock(store);
    return ok;
}
