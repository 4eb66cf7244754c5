#include "upkeep/verify.h"

#include "base/fs.h"
#include "base/hash.h"
#include "package/collect.h"
#include "package/profile_files.h"
#include "profile/plausible.h"
#include "record/log.h"
#include "record/units.h"

static void note(struct verdict *verdict, bool ok, const prof_error *cause)
{
    if (!ok)
        strv_add(&verdict->problems, cause->message);
}

static void verify_profile(struct verdict *verdict, const char *path)
{
    struct profile profile = {0};
    prof_error cause;
    note(verdict,
         profile_read(path, &profile, &cause) &&
             (profile_is_plausible(&profile, &cause) || fail_in(&cause, path)),
         &cause);
    profile_clear(&profile);
}

static void verify_record(struct verdict *verdict, const struct package *package, const char *path)
{
    const char *relative = path_below(path, package->dir);
    struct build_log log = {0};
    struct buf rows = {0};
    prof_error cause;
    uint64_t id;
    if (str_matches(relative, "*.tmp-*"))
        return;
    if (str_matches(relative, "profile fetched imports/*.profile units/*"))
        verify_profile(verdict, path);
    else if (str_matches(relative, "builds/*.log"))
        note(verdict, log_read(path, &log, &cause), &cause);
    else if (str_starts(relative, "binaries/") && str_to_u64(path_base(path), 16, &id))
        note(verdict, binary_record_read(package->dir, id, &rows, &cause), &cause);
    log_clear(&log);
    buf_free(&rows);
}

static void verify_package(const struct store *store, const struct run_list *list, const char *name,
                           struct verdict *verdict)
{
    struct package package;
    struct strv paths = {0};
    prof_error cause;
    const bool ok =
        package_load(store, name, &package, &cause) && fs_list_files(package.dir, &paths, &cause);
    note(verdict, ok, &cause);
    verdict->packages += package.exists;
    vec_each (path, &paths)
        verify_record(verdict, &package, *path);
    const struct run_span files = runs_of_package(list, name);
    vec_each (file, &files) {
        struct profile run = {0};
        /* Runs of a binary that was built elsewhere are waiting to be exported. */
        if (ok && package.exists)
            note(verdict,
                 collect_run(store, &package, file->path, &run, &cause) ||
                     cause.code == PROF_ERROR_NOT_FOUND,
                 &cause);
        profile_clear(&run);
    }
    strv_free(&paths);
    package_clear(&package);
}

static void verify_run_file(const struct store *store, const struct stored_run *file,
                            struct verdict *verdict)
{
    prof_error cause;
    struct buf content = {0};
    struct profile raw = {0};
    struct run_summary summary;
    verdict->run_files++;
    verdict->torn += file->torn;
    note(verdict,
         run_read(store, file->path, &content, &cause) &&
             (collect_raw(content.data, content.len, &summary, &raw, &cause) ||
              fail_in(&cause, run_full_path(store, file->path).s)),
         &cause);
    profile_clear(&raw);
    buf_free(&content);
}

bool verify_store(struct store *store, struct verdict *verdict, prof_error *err)
{
    struct run_list list;
    struct strv names = {0};
    *verdict = (struct verdict){0};
    if (!store_lock(store, err))
        return false;
    const bool ok = runs_scan(store, &list, err) && store_packages(store, &names, err);
    strv_extend(&verdict->problems, list.rejects.at);
    vec_each (file, &list.files)
        verify_run_file(store, file, verdict);
    vec_each (name, &names)
        verify_package(store, &list, *name, verdict);
    if (list.hidden)
        warn_to(store->warner, "the runs of other users, which you may not read, were not checked");
    store_unlock(store);
    strv_sort_unique(&verdict->problems);
    runs_clear(&list);
    strv_free(&names);
    return ok && (!verdict->problems.failed || fail_memory(err));
}
