#include "sharing/import.h"

#include <string.h>

#include "bundle/bundle.h"
#include "package/collect.h"
#include "profile/plausible.h"
#include "profile/scale.h"
#include "sharing/held_runs.h"
#include "sharing/native.h"
#include "tree/build.h"

struct import_job {
    struct store *store;
    const struct import_request *request;
    struct import_result *result;
    struct held_runs held;
    struct strv native; /* the inputs that are not bundles */
    prof_error *err;
};

/* Bad input is noted, and the work goes on; trouble with the store or with memory ends it. */
static bool reject(struct import_job *importer, const prof_error *cause)
{
    if (cause->code == PROF_ERROR_MEMORY)
        return fail_memory(importer->err);
    strv_add(&importer->result->rejects, cause->message);
    return true;
}

static bool reject_in(struct import_job *importer, const char *path, prof_error *cause)
{
    error_prefix(cause, path);
    return reject(importer, cause);
}

static bool use_package(struct import_job *importer, const char *name)
{
    struct held_runs *held = &importer->held;
    if (held->package.name && str_eq(held->package.name, name))
        return true;
    held_runs_close(held);
    return held_runs_open(held, importer->store, name, importer->err);
}

/* The parts of one input share an outcome. */
static bool note_outcome(struct import_job *importer, const char *path, bool is_new, uint64_t runs)
{
    struct import_result *result = importer->result;
    const size_t len = result->outcomes.len;
    struct import_outcome *outcome = len ? &result->outcomes.at[len - 1] : NULL;
    if (!outcome || !str_eq(outcome->path, path)) {
        outcome = vec_push(&result->outcomes);
        if (!outcome || !(outcome->path = strdup(path)) ||
            !(outcome->package = strdup(importer->held.package.name)))
            return fail_memory(importer->err);
    }
    outcome->is_new |= is_new;
    outcome->new_runs = saturating_add(outcome->new_runs, runs);
    return true;
}

static bool add_profile(void *context, const char *path, struct profile *profile)
{
    struct import_job *importer = context;
    prof_error cause;
    bool is_new;
    uint64_t runs;
    profile_scale(profile, importer->request->weight);
    if (profile_is_plausible(profile, &cause) &&
        held_runs_add(&importer->held, profile, &is_new, &runs, &cause))
        return note_outcome(importer, path, is_new, runs);
    if (cause.code == PROF_ERROR_INVALID)
        return reject_in(importer, path, &cause);
    return fail_as(importer->err, cause.code, "%s", cause.message);
}

static bool add_run_file(struct import_job *importer, const char *path,
                         const struct bundle_run *run)
{
    struct profile profile = {0};
    prof_error cause;
    const bool ok = collect_bundled_run(&importer->held.package, run, &profile, &cause)
                        ? add_profile(importer, path, &profile)
                        : reject_in(importer, path, &cause);
    profile_clear(&profile);
    return ok;
}

static bool add_bundle(struct import_job *importer, const char *path, const struct bundle *bundle)
{
    const char *name = importer->request->package ? importer->request->package : bundle->package;
    struct profile profile = {0};
    prof_error cause;
    bool ok;
    if (package_name_check(name, &cause) && bundle_get_profile(bundle, &profile, &cause)) {
        ok = use_package(importer, name);
        if (ok && profile.origins.len)
            ok = add_profile(importer, path, &profile);
        for (size_t i = 0; ok && i < bundle->runs.len; i++)
            ok = add_run_file(importer, path, &bundle->runs.at[i]);
    } else {
        ok = reject_in(importer, path, &cause);
    }
    profile_clear(&profile);
    return ok;
}

static bool import_if_bundle(struct import_job *importer, const char *path)
{
    struct bundle bundle = {0};
    prof_error cause;
    if (!is_bundle_file(path)) {
        strv_add(&importer->native, path);
        return !importer->native.failed || fail_memory(importer->err);
    }
    const bool ok = bundle_read(path, &bundle, &cause) ? add_bundle(importer, path, &bundle)
                                                       : reject(importer, &cause);
    bundle_clear(&bundle);
    return ok;
}

static bool import_the_rest(struct import_job *importer)
{
    const struct import_request *request = importer->request;
    const struct tree_request tree = {.package = request->package, .root = request->root};
    const struct native_import native = {importer->store, &importer->held.package,
                                         request,         add_profile,
                                         importer,        &importer->result->rejects};
    if (!use_package(importer, tree_package_name(importer->store, &tree).s))
        return false;
    return import_native(&native, &importer->native, importer->err);
}

bool import_files(struct store *store, const struct import_request *request,
                  struct import_result *result, prof_error *err)
{
    *result = (struct import_result){0};
    struct import_job importer = {store, request, result, .err = err};
    if (!store_create(store, err) || !store_lock(store, err))
        return false;
    bool ok = true;
    for (char *const *path = request->paths; ok && *path; path++)
        ok = import_if_bundle(&importer, *path);
    if (ok && importer.native.len)
        ok = import_the_rest(&importer);
    strv_free(&importer.native);
    held_runs_close(&importer.held);
    store_unlock(store);
    return ok && (!result->rejects.failed || fail_memory(err));
}

void import_result_clear(struct import_result *result)
{
    vec_each (outcome, &result->outcomes) {
        free(outcome->path);
        free(outcome->package);
    }
    vec_free(&result->outcomes);
    strv_free(&result->rejects);
}
