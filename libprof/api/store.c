#include "api/handles.h"
#include "package/collect.h"
#include "package/lifecycle.h"
#include "package/status.h"

prof_store *prof_store_open(const char *dir, prof_error *err)
{
    prof_store *store = calloc(1, sizeof *store);
    if (store ? store_open(&store->store, dir, NULL, err) : fail_memory(err))
        return store;
    free(store);
    return NULL;
}

void prof_store_close(prof_store *store)
{
    if (store)
        store_close(&store->store);
    free(store);
}

typedef VEC(prof_package) package_list;

static bool describe(const struct store *store, const struct run_list *runs, const char *name,
                     package_list *packages, prof_error *err)
{
    struct package package;
    struct package_status status = {0};
    bool ok = package_load(store, name, &package, err);
    if (ok)
        ok = status_of(store, &package, runs_of_package(runs, name), &status, err);
    const prof_package item = {name, state_name(status.state), status.runs, package.matched};
    if (ok && !vec_add(packages, item))
        ok = fail_memory(err);
    status_clear(&status);
    package_clear(&package);
    return ok;
}

bool prof_store_each_package(prof_store *store,
                             bool (*visit)(const prof_package *package, void *context),
                             void *context, prof_error *err)
{
    struct run_list runs;
    struct strv names = {0};
    package_list packages = {0};
    if (!runs_open(&store->store, &runs, err))
        return false;
    bool ok = status_names(&store->store, &runs, &names, err);
    for (size_t i = 0; ok && i < names.len; i++)
        ok = describe(&store->store, &runs, names.at[i], &packages, err);
    /* The caller's function may take its time, or run profctl. */
    runs_close(&store->store, &runs);
    vec_each (package, &packages)
        if (!visit(package, context))
            break;
    vec_free(&packages);
    strv_free(&names);
    return ok;
}

bool prof_store_each_command(prof_store *store, const char *name,
                             bool (*visit)(const prof_command *command, void *context),
                             void *context, prof_error *err)
{
    struct package package;
    struct build_log log = {0};
    bool ok = package_load(&store->store, name, &package, err);
    if (ok)
        ok = package_read_last_log(&package, &log, err);
    vec_each (call, &log.calls)
        if (call->outcome != OUTCOME_PROBE &&
            !visit(&(prof_command){call->dir, (const char *const *)call->argv.at}, context))
            break;
    log_clear(&log);
    package_clear(&package);
    return ok;
}

prof_profile *prof_store_profile(prof_store *store, const char *name, prof_error *err)
{
    struct package package = {0};
    prof_profile *profile = prof_profile_new(err);
    if (profile && !collect_named(&store->store, name, &package, &profile->tree, err)) {
        prof_profile_free(profile);
        profile = NULL;
    }
    package_clear(&package);
    return profile;
}
