#include "upkeep/gc.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "object/note.h"
#include "package/collect.h"
#include "tree/outputs.h"
#include "upkeep/prune.h"

static uint64_t file_bytes(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 ? (uint64_t)info.st_size : 0;
}

static uint64_t folder_bytes(const char *dir)
{
    struct strv paths = {0};
    uint64_t bytes = 0;
    fs_list_files(dir, &paths, NULL);
    vec_each (path, &paths)
        bytes += file_bytes(*path);
    strv_free(&paths);
    return bytes;
}

/* runs/ is not walked: a user decides how deep it goes. */
static uint64_t store_bytes(const struct store *store)
{
    struct run_list list;
    uint64_t bytes = folder_bytes(path_of("%s/packages", store->dir.s).s);
    runs_scan(store, &list, NULL);
    vec_each (file, &list.files)
        bytes += file_bytes(run_full_path(store, file->path).s);
    vec_each (path, &list.reject_paths)
        bytes += file_bytes(run_full_path(store, *path).s);
    runs_clear(&list);
    return bytes;
}

static bool binary_is_there(const struct package *package, const struct stored_run *file)
{
    struct binary_note note;
    vec_each (binary, &package->binaries)
        if (binary->id == file->origin.binary)
            return note_read(binary->path, &note, NULL) && note.id == binary->id;
    return false;
}

/* Such a table cannot be read without the records of the build that made its library. */
static bool has_old_table(const struct package *package, struct run_span files)
{
    vec_each (file, &files)
        if (file->in_use && !run_is_current(package, file))
            return true;
    return false;
}

static bool tidy_package(struct store *store, const struct run_list *list, const char *name,
                         run_filter *keep, struct gc_result *result, prof_error *err)
{
    struct package package;
    const struct run_span files = runs_of_package(list, name);
    size_t folded = 0;
    bool ok = package_load(store, name, &package, err);
    if (ok && package.exists)
        ok = collect_fold(store, &package, files, keep, &folded, err);
    result->folded += folded;
    /* A build that is under way has records that no log lists yet. */
    const int claim = ok && package.exists && !has_old_table(&package, files)
                          ? store_claim_package(store, name, NULL)
                          : -1;
    if (claim >= 0) {
        ok = prune_package(&package, &result->shapes_dropped, err);
        close(claim);
    }
    package_clear(&package);
    return ok;
}

static bool tidy_packages(struct store *store, bool thoroughly, struct gc_result *result,
                          prof_error *err)
{
    struct run_list list;
    struct strv names = {0};
    if (!runs_open(store, &list, err))
        return false;
    const bool ok = store_packages(store, &names, err);
    result->failures = 0;
    vec_each (name, &names) {
        prof_error cause;
        if (!tidy_package(store, &list, *name, thoroughly ? NULL : binary_is_there, result,
                          &cause)) {
            warn_to(store->warner, "%s", cause.message);
            result->failures++;
        }
    }
    if (thoroughly)
        strv_extend(&list.leftovers, list.reject_paths.at);
    else
        runs_warn(store, &list);
    vec_each (path, &list.leftovers)
        run_remove(store, *path, NULL);
    /* Once sealed, each is a leftover for the next gc, or has just got a run to fold. */
    vec_each (path, &list.empty_tables) {
        struct stored_run table = {.path = strdup(*path)};
        if (table.path)
            run_seal(store, &table, NULL);
        free(table.path);
    }
    runs_close(store, &list);
    strv_free(&names);
    return ok;
}

/* Adds the paths in a folder whose names match. */
static void list_matching(const char *dir, const char *patterns, struct strv *paths)
{
    struct strv names = {0};
    fs_list(dir, &names, NULL);
    vec_each (name, &names)
        if (str_matches(*name, patterns))
            strv_addf(paths, "%s/%s", dir, *name);
    strv_free(&names);
}

static int oldest_first(const void *a, const void *b)
{
    return ORDER(file_time_us(*(char *const *)a), file_time_us(*(char *const *)b));
}

static void drop_traces(const struct store *store, struct gc_result *result)
{
    struct strv names = {0}, traces = {0};
    store_packages(store, &names, NULL);
    vec_each (name, &names)
        list_matching(store_traces_dir(store, *name).s, "*", &traces);
    vec_sort(&traces, oldest_first);
    vec_each (trace, &traces) {
        const uint64_t bytes =
            result->bytes_after > result->bytes_allowed ? folder_bytes(*trace) : 0;
        if (bytes && fs_remove_tree(*trace, NULL)) {
            result->bytes_after -= bytes < result->bytes_after ? bytes : result->bytes_after;
            result->traces_dropped++;
        }
    }
    strv_free(&names);
    strv_free(&traces);
}

static void finish_resets(const struct store *store)
{
    struct strv doomed = {0};
    list_matching(path_of("%s/packages", store->dir.s).s, ".tmp-*", &doomed);
    vec_each (dir, &doomed)
        fs_remove_tree(*dir, NULL);
    strv_free(&doomed);
}

bool gc_store(struct store *store, struct gc_result *result, prof_error *err)
{
    *result =
        (struct gc_result){.bytes_allowed = config_settings(store->config, NULL).max_store_size};
    if (!store_is_manageable(store->dir.s))
        return fail(err, "%s: only the store's owner can tidy it", store->dir.s);
    if (!store_lock(store, err))
        return false;
    result->bytes_before = store_bytes(store);
    finish_resets(store);
    bool ok = tidy_packages(store, false, result, err);
    result->bytes_after = store_bytes(store);
    if (ok && result->bytes_after > result->bytes_allowed) {
        ok = tidy_packages(store, true, result, err);
        result->bytes_after = store_bytes(store);
        drop_traces(store, result);
    }
    store_unlock(store);
    return ok;
}
