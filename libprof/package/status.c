#include "package/status.h"

#include "base/date.h"
#include "base/fs.h"
#include "base/hash.h"
#include "config/skip_list.h"
#include "package/code_check.h"
#include "package/profile_files.h"

const char *state_name(enum package_state state)
{
    static const char *const names[] = {"plain",     "instrumented", "ready",
                                        "optimized", "stale",        "skipped"};
    return names[state];
}

static void count_origin(struct package_status *status, const struct origin *origin)
{
    status->has_data |= origin->sequence > 0;
    status->runs = saturating_add(status->runs, origin->runs);
    status->sequence = saturating_add(status->sequence, origin->sequence);
    bool listed = false;
    vec_each (binary, &status->binaries) {
        if (binary->id == origin->binary) {
            binary->runs = saturating_add(binary->runs, origin->runs);
            listed = true;
        }
    }
    status->unlisted_runs = saturating_add(status->unlisted_runs, listed ? 0 : origin->runs);
}

/* A static library may run under the ID of the binary that it was linked into. */
static void credit_static_libraries(const struct package *package, struct package_status *status)
{
    vec_each (binary, &status->binaries)
        if (str_ends(binary->path, ".a") && status->unlisted_runs > package->unlisted_runs)
            binary->runs =
                saturating_add(binary->runs, status->unlisted_runs - package->unlisted_runs);
}

static bool count_runs(const struct package *package, struct run_span files,
                       struct package_status *status, prof_error *err)
{
    const bool readable = stored_is_readable(package);
    struct profile local = {0};
    import_list imports = {0};
    bool ok = !readable || stored_read_origins(stored_local_path(package).s, &local, err);
    if (ok && readable)
        ok = stored_imports(package, &imports, err);
    vec_each (origin, &local.origins)
        count_origin(status, origin);
    vec_each (import, &imports)
        vec_each (origin, &import->head.origins)
            if (!import->replaced)
                count_origin(status, origin);
    vec_each (file, &files)
        if (!file->repeated && !origin_find(&local, file->origin.id))
            count_origin(status, &file->origin);
    status->has_data |= fs_exists(stored_fetched_path(package).s);
    profile_clear(&local);
    stored_imports_clear(&imports);
    return ok;
}

static bool list_binaries(const struct package *package, struct run_span files,
                          struct package_status *status)
{
    vec_each (binary, &package->binaries)
        if (!vec_add(&status->binaries, (struct binary_status){binary->id, binary->path,
                                                               binary->library || binary->service,
                                                               0, binary->build_runs}))
            return false;
    /* Of a package that was built elsewhere, only the run files tell of the binaries. */
    struct map seen = {0};
    bool ok = true;
    vec_each (file, &files) {
        const struct binary_status binary = {file->origin.binary, .path = file->binary_name};
        if (!package->exists && !map_get(&seen, binary.id)) {
            ok &= map_set(&seen, binary.id, 1);
            ok &= vec_add(&status->binaries, binary);
        }
    }
    map_free(&seen);
    return ok;
}

/* Most of a compiler's programs never run, and one language may be all that is ever compiled. */
static size_t compilers_waiting(const struct package_status *status, uint64_t min_runs)
{
    size_t waiting = 0;
    vec_each (binary, &status->binaries) {
        if (is_compiler_proper(binary->path) && binary->runs >= min_runs)
            return 0;
        waiting += is_compiler_proper(binary->path);
    }
    return waiting ? waiting : status->waiting;
}

/* An installed package needs every executable; a build tree, or libraries alone, any one binary. */
static bool is_ready(const struct package *package, uint64_t min_runs,
                     struct package_status *status)
{
    size_t executables = 0, enough = 0;
    vec_each (binary, &status->binaries) {
        executables += !binary->library;
        enough += binary->runs - binary->build_runs >= min_runs;
        status->waiting += !binary->library && binary->runs < min_runs;
    }
    if (package_bootstraps(package->name) && *package->manager)
        status->waiting = compilers_waiting(status, min_runs);
    if (!*package->manager || !executables)
        status->waiting = enough ? 0 : status->binaries.len;
    /* Static libraries alone run inside other packages' binaries. */
    if (!status->binaries.len)
        return status->has_data && status->runs >= min_runs;
    return package->imported || !status->waiting;
}

/* One optimised file less is a loss; counters in any one binary are still of use. */
static void check_tree(const struct package *package, struct package_status *status)
{
    if (package->phase != PHASE_OPTIMIZED && package->phase != PHASE_INSTRUMENTED)
        return;
    /* A build that stopped before its first link has left nothing to run. */
    if (status->state == STATE_INSTRUMENTED && !*package->manager && !package->binaries.len &&
        package->builds.len && !package_last_build(package)->finished)
        status->state = STATE_PLAIN;
    const struct code_check check = code_check_run(package);
    if (!check.replaced || (package->phase == PHASE_INSTRUMENTED && check.intact))
        return;
    status->rebuilt = check.first_replaced;
    status->overdue = false;
    status->state = package->phase == PHASE_OPTIMIZED ? STATE_STALE
                    : status->state == STATE_READY    ? STATE_READY
                                                      : STATE_PLAIN;
}

bool status_of(const struct store *store, const struct package *package, struct run_span files,
               struct package_status *status, prof_error *err)
{
    *status = (struct package_status){0};
    if (!list_binaries(package, files, status))
        return fail_memory(err);
    if (!count_runs(package, files, status, err))
        return false;
    credit_static_libraries(package, status);
    vec_each (binary, &status->binaries) {
        binary->build_runs = binary->build_runs < binary->runs ? binary->build_runs : binary->runs;
        status->build_runs += binary->build_runs;
    }
    const struct settings settings = config_settings(store->config, package->name);
    const uint64_t now = clock_date();
    switch (package->phase) {
    case PHASE_PLAIN:
        status->state = !status->has_data ? STATE_PLAIN
                        : package->exists ? STATE_READY
                                          : STATE_INSTRUMENTED;
        break;
    case PHASE_INSTRUMENTED: {
        const uint64_t age = now > package->instrumented_at ? now - package->instrumented_at : 0;
        status->state =
            is_ready(package, settings.min_runs, status) ? STATE_READY : STATE_INSTRUMENTED;
        status->days = age / SECONDS_A_DAY;
        status->overdue = status->days >= settings.max_instrumented_days;
        break;
    }
    case PHASE_OPTIMIZED:
        status->state = package->matched < settings.min_match ? STATE_STALE : STATE_OPTIMIZED;
        break;
    case PHASE_SKIPPED:
        status->state = STATE_SKIPPED;
        break;
    }
    check_tree(package, status);
    return true;
}

bool status_scan(struct store *store, const struct package *package, struct package_status *status,
                 prof_error *err)
{
    struct run_list list;
    *status = (struct package_status){0};
    if (!runs_open(store, &list, err))
        return false;
    const bool ok = status_of(store, package, runs_of_package(&list, package->name), status, err);
    status_clear(status);
    runs_close(store, &list);
    return ok;
}

void status_clear(struct package_status *status)
{
    vec_free(&status->binaries);
}

bool status_names(const struct store *store, const struct run_list *list, struct strv *names,
                  prof_error *err)
{
    struct strv folders = {0};
    const bool ok = store_packages(store, &folders, err);
    vec_each (name, &folders)
        if (fs_exists(path_of("%s/record", store_package_dir(store, *name).s).s))
            strv_add(names, *name);
    vec_each (file, &list->files)
        if (hash_str(file->package_name) == file->package &&
            package_name_check(file->package_name, NULL))
            strv_add(names, file->package_name);
    strv_sort_unique(names);
    strv_free(&folders);
    return ok && (!names->failed || fail_memory(err));
}
