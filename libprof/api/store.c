#include "api/handles.h"
#include "package/collect.h"
#include "package/lifecycle.h"
#include "package/status.h"

prof_store *prof_store_open(const char *dir, prof_error *err)
{
    prof_store *store = calloc(1, sizeof *store);
    if ((store || fail_memory(err)) && store_open(&store->store, dir, NULL, err))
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

bool prof_store_each_package(prof_store *store,
                             bool (*visit)(const prof_package *package, void *context),
                             void *context, prof_error *err)
{
    struct run_list list;
    struct strv names = {0};
    if (!store_lock(&store->store, err))
        return false;
    bool more = true, ok = runs_scan(&store->store, &list, err) &&
                           status_names(&store->store, &list, &names, err);
    for (size_t i = 0; ok && more && i < names.len; i++) {
        struct package package;
        struct package_status status = {0};
        ok = package_load(&store->store, names.at[i], &package, err) &&
             status_of(&store->store, &package, runs_of_package(&list, names.at[i]), &status, err);
        more = ok && visit(&(prof_package){package.name, state_name(status.state), status.runs,
                                           package.matched},
                           context);
        status_clear(&status);
        package_clear(&package);
    }
    store_unlock(&store->store);
    runs_clear(&list);
    strv_free(&names);
    return ok;
}

bool prof_store_each_command(prof_store *store, const char *name,
                             bool (*visit)(const prof_command *command, void *context),
                             void *context, prof_error *err)
{
    struct package package;
    struct build_log log = {0};
    const bool ok = package_load(&store->store, name, &package, err) &&
                    package_read_last_log(&package, &log, err);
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
