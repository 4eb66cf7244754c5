#include "upkeep/reset.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "store/runs.h"
#include "training/training.h"

/* The folder leaves in one step, so that a kill leaves no half of a package; gc sweeps up. */
static bool remove_package(const struct store *store, const char *dir, struct run_span files,
                           prof_error *err)
{
    vec_each (file, &files)
        if (!run_remove(store, file->path, err))
            return false;
    const struct path doomed = path_of("%s/packages/.tmp-%016" PRIx64, store->dir.s, hash_random());
    if (fs_exists(dir) && rename(dir, doomed.s) != 0)
        return fail_errno(err, dir);
    return fs_remove_tree(doomed.s, err);
}

/* Their runs could no longer be read. A damaged record must not stand in the way of a reset. */
static bool stop_twins(struct store *store, const char *name, prof_error *err)
{
    struct package package;
    const bool has_twins = package_load(store, name, &package, NULL) && package.one_in > 1;
    const bool ok = !has_twins || training_stop(store, &package, err);
    package_clear(&package);
    return ok;
}

bool reset_package(struct store *store, const char *name, prof_error *err)
{
    struct run_list list;
    if (!package_name_check(name, err) || !runs_open(store, &list, err))
        return false;
    const struct path dir = store_package_dir(store, name);
    const struct run_span files = runs_of_package(&list, name);
    const bool recorded = fs_exists(dir.s);
    const int claim = recorded ? store_claim_package(store, name, err) : -1;
    bool ok = recorded ? claim >= 0
                       : files.len || fail(err, "%s has no package '%s'", store->dir.s, name);
    if (ok)
        ok = stop_twins(store, name, err);
    if (ok)
        ok = remove_package(store, dir.s, files, err);
    if (claim >= 0)
        close(claim);
    runs_close(store, &list);
    return ok;
}
