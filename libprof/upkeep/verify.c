#include "upkeep/verify.h"

#include "base/fs.h"
#include "base/hash.h"
#include "package/collect.h"
#include "package/profile_files.h"
#include "profile/plausible.h"
#include "record/log.h"
#include "record/units.h"

static bool is_sound_profile(const char *path, prof_error *err)
{
    struct profile profile = {0};
    bool ok = profile_read(path, &profile, err);
    if (ok && !profile_is_plausible(&profile, err))
        ok = fail_in(err, path);
    profile_clear(&profile);
    return ok;
}

static void verify_record(struct store_check *check, const struct package *package,
                          const char *path)
{
    const char *relative = path_below(path, package->dir);
    struct build_log log = {0};
    struct buf rows = {0};
    prof_error cause;
    uint64_t id;
    bool ok = true;
    if (str_matches(relative, "*.tmp-*"))
        return;
    if (str_matches(relative, "profile fetched imports/*.profile units/*"))
        ok = is_sound_profile(path, &cause);
    else if (str_matches(relative, "builds/*.log"))
        ok = log_read(path, &log, &cause);
    else if (str_starts(relative, "binaries/") && str_to_u64(path_base(path), 16, &id))
        ok = binary_record_read(package->dir, id, &rows, &cause);
    if (!ok)
        strv_add(&check->problems, cause.message);
    log_clear(&log);
    buf_free(&rows);
}

static void verify_package(const struct store *store, const struct run_list *list, const char *name,
                           struct store_check *check)
{
    struct package package;
    struct strv paths = {0};
    prof_error cause;
    bool ok = package_load(store, name, &package, &cause);
    if (ok)
        ok = fs_list_files(package.dir, &paths, &cause);
    if (!ok)
        strv_add(&check->problems, cause.message);
    check->packages += package.exists;
    vec_each (path, &paths)
        verify_record(check, &package, *path);
    const struct run_span files = runs_of_package(list, name);
    vec_each (file, &files) {
        struct profile run = {0};
        /* Runs of a binary that was built elsewhere are waiting to be exported. */
        if (ok && package.exists && !collect_run(store, &package, file->path, &run, &cause) &&
            cause.code != PROF_ERROR_NOT_FOUND)
            strv_add(&check->problems, cause.message);
        profile_clear(&run);
    }
    strv_free(&paths);
    package_clear(&package);
}

static void verify_run_file(const struct store *store, const struct stored_run *file,
                            struct store_check *check)
{
    prof_error cause;
    struct buf content = {0};
    struct profile raw = {0};
    struct run_summary summary;
    check->run_files++;
    check->torn += file->torn;
    if (!run_read(store, file->path, &content, &cause))
        strv_add(&check->problems, cause.message);
    else if (!collect_raw(content.data, content.len, &summary, &raw, &cause))
        strv_addf(&check->problems, "%s: %s", run_full_path(store, file->path).s, cause.message);
    profile_clear(&raw);
    buf_free(&content);
}

bool verify_store(struct store *store, struct store_check *check, prof_error *err)
{
    struct run_list list;
    struct strv names = {0};
    *check = (struct store_check){0};
    if (!runs_open(store, &list, err))
        return false;
    const bool ok = store_packages(store, &names, err);
    strv_extend(&check->problems, list.rejects.at);
    vec_each (file, &list.files)
        verify_run_file(store, file, check);
    vec_each (name, &names)
        verify_package(store, &list, *name, check);
    if (list.hidden)
        warn_to(store->warner, "the runs of other users, which you may not read, were not checked");
    runs_close(store, &list);
    strv_sort_unique(&check->problems);
    strv_free(&names);
    return ok && (!check->problems.failed || fail_memory(err));
}
