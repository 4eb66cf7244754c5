#include "plan/evaluate.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "flush/flush.h"
#include "manager/manager.h"
#include "package/commit.h"
#include "package/effort.h"
#include "package/status.h"
#include "plan/distribution.h"
#include "plan/trial.h"
#include "system/system.h"
#include "tree/benchmark.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"left",         "waiting", "optimize", "rebuild-plainly",
                                        "rebuild",      "train",   "install",  "optimized",
                                        "instrumented", "plain",   "failed"};
    return names[verdict];
}

bool verdict_is_planned(enum verdict verdict)
{
    return verdict >= VERDICT_OPTIMIZE && verdict <= VERDICT_INSTALL;
}

void evaluation_conclude(struct evaluation *item, enum verdict verdict, const char *reason)
{
    item->verdict = verdict;
    buf_clear(&item->reason);
    buf_add_str(&item->reason, reason);
}

static const char *reason_to_leave(const struct package *package, enum package_state state)
{
    if (state == STATE_SKIPPED)
        return package->reason;
    if (state == STATE_OPTIMIZED)
        return "it is optimised already";
    if (state == STATE_STALE)
        return "its profile is stale; the next build in auto mode instruments it again";
    if (state == STATE_PLAIN)
        return "it is not instrumented, and has no profile";
    if (package->exists && !manager_named(package->manager))
        return "no package manager built it; run 'profctl optimize -- BUILD' in its tree";
    return package->recipe.len
               ? NULL
               : "it was built elsewhere; 'profctl export' its runs for that machine";
}

static void explain_wait(struct evaluation *item, const struct package_status *status,
                         uint64_t min_runs)
{
    const struct binary_status *first = NULL;
    vec_each (binary, &status->binaries)
        if (binary->runs < min_runs && (!first || (first->library && !binary->library)))
            first = binary;
    evaluation_conclude(item, VERDICT_WAITING, first ? first->path : "it");
    if (first && first->runs)
        buf_printf(&item->reason, " has run %" PRIu64 " of %" PRIu64 " times", first->runs,
                   min_runs);
    else
        buf_add_str(&item->reason, " has not run");
    if (status->waiting > 1)
        buf_printf(&item->reason, ", and %zu more are waited for", status->waiting - 1);
}

static void judge(const struct store *store, struct evaluation *item,
                  const struct package_status *status, bool force)
{
    const bool retry = force && item->package.barred && status->has_data;
    const char *reason = reason_to_leave(&item->package, retry ? STATE_READY : status->state);
    if (reason)
        evaluation_conclude(item, VERDICT_LEFT, reason);
    else if (status->state == STATE_READY)
        evaluation_conclude(item, VERDICT_OPTIMIZE, "it is ready");
    else if (!force && !status->overdue)
        explain_wait(item, status, config_settings(store->config, item->package.name).min_runs);
    else if (!status->has_data)
        evaluation_conclude(item, VERDICT_REBUILD_PLAINLY,
                            "it never ran while it was instrumented");
    else
        evaluation_conclude(item, VERDICT_OPTIMIZE,
                            force ? "forced"
                                  : "instrumented for longer than max_instrumented_days");
}

static bool stands_for(const char *given, const char *name)
{
    const char *rest = str_after(name, given);
    const char *after_base = str_after(path_base(name), given);
    return (rest && (!*rest || *rest == ':')) ||
           (after_base && (!*after_base || *after_base == ':'));
}

static bool choose_names(const struct store *store, const struct strv *known, char *const *given,
                         struct strv *chosen, prof_error *err)
{
    if (!*given)
        strv_extend(chosen, known->at);
    for (; *given; given++) {
        const size_t before = chosen->len;
        vec_each (name, known)
            if (stands_for(*given, *name))
                strv_add(chosen, *name);
        if (chosen->len == before && !chosen->failed)
            return fail(err, "%s has no package '%s'", store->dir.s, *given);
    }
    strv_sort_unique(chosen);
    return !chosen->failed || fail_memory(err);
}

static bool list_names(struct store *store, char *const *given, struct strv *chosen,
                       prof_error *err)
{
    struct run_list list;
    struct strv known = {0};
    if (!runs_open(store, &list, err))
        return false;
    bool ok = status_names(store, &list, &known, err);
    if (ok)
        ok = choose_names(store, &known, given, chosen, err);
    runs_warn(store, &list);
    runs_close(store, &list);
    strv_free(&known);
    return ok;
}

/* Daemons count too. */
static void flush_running(const struct store *store, const char *name)
{
    struct package package;
    struct flush_report report = {0};
    prof_error err;
    if (package_load(store, name, &package, NULL) && package.phase == PHASE_INSTRUMENTED &&
        package.recipe.len && !flush_package(name, store->dir.s, store->warner, &report, &err))
        warn_to(store->warner, "%s", err.message);
    vec_free(&report.binaries);
    package_clear(&package);
}

/* One package's damaged record does not stop the others. */
static bool add_item(const struct store *store, const char *name, const struct run_list *list,
                     bool force, evaluation_list *plan)
{
    struct evaluation *item = vec_push(plan);
    if (!item)
        return false;
    struct package_status status = {0};
    prof_error cause;
    bool ok = package_load(store, name, &item->package, &cause);
    if (ok)
        ok = status_of(store, &item->package, runs_of_package(list, name), &status, &cause);
    if (ok)
        judge(store, item, &status, force);
    else
        evaluation_conclude(item, VERDICT_FAILED, cause.message);
    status_clear(&status);
    return ok || cause.code != PROF_ERROR_MEMORY;
}

bool evaluate_plan(struct store *store, char *const *names, bool force, evaluation_list *plan,
                   prof_error *err)
{
    struct strv chosen = {0};
    /* The owner could have written any command into a record. */
    if (!store_become_owner(store, err))
        return false;
    bool ok = list_names(store, names, &chosen, err);
    vec_each (name, &chosen)
        flush_running(store, *name);
    struct run_list list;
    if (ok)
        ok = runs_open(store, &list, err);
    if (ok) {
        vec_each (name, &chosen)
            if (!add_item(store, *name, &list, force, plan))
                ok = fail_memory(err);
        runs_close(store, &list);
    }
    strv_free(&chosen);
    return ok;
}

static bool reload(const struct store *store, struct evaluation *item, prof_error *err)
{
    struct package now;
    const bool ok = package_load(store, item->package.name, &now, err);
    package_clear(ok ? &item->package : &now);
    if (ok)
        item->package = now;
    return ok;
}

/* Fails with PROF_ERROR_NOT_FOUND where a plain build would fare no better. */
static bool rebuild(const struct store *store, struct evaluation *item, char *const *options,
                    bool after_failure, prof_error *err)
{
    const struct package *package = &item->package;
    const uint64_t earlier_build = package->stage;
    if (package->others_can_edit)
        return fail_as(err, PROF_ERROR_NOT_FOUND,
                       "%s: another user can edit this record, so its command is not run",
                       package->dir);
    struct path store_entry = path_of("PROFCTL_STORE=%s", store->dir.s);
    struct path plain_entry = path_of(PLAIN_VARIABLE "=%s", package->name);
    const char *implied = item->verdict == VERDICT_OPTIMIZE ? "optimize" : "off";
    struct path mode_entry = path_of("PROFCTL_MODE=%s", item->mode ? item->mode : implied);
    struct path keep_entry =
        path_of(KEEP_BINARIES_VARIABLE "=%s", item->keep_in ? item->keep_in : "");
    const enum effort effort = config_settings(store->config, package->name).effort;
    struct path effort_entry =
        path_of(EFFORT_VARIABLE "=%s", getenv(EFFORT_VARIABLE) ? effort_name(effort) : "");
    char *const env[] = {store_entry.s,
                         mode_entry.s,
                         keep_entry.s,
                         effort_entry.s,
                         after_failure ? plain_entry.s : NULL,
                         NULL};
    if (!manager_named(package->manager)->replay(&(struct replay){package, env, options}, err))
        return false;
    if (!reload(store, item, err))
        return false;
    if (package->stage == earlier_build)
        return fail_as(err, PROF_ERROR_NOT_FOUND,
                       "the hook did not record the build; run 'profctl hooks install %s'",
                       package->manager);
    return package->phase != PHASE_INSTRUMENTED || (item->mode && !*package->reason) ||
           fail_as(err, PROF_ERROR_NOT_FOUND, "the new package still holds instrumented code");
}

static bool rebuild_somehow(struct store *store, struct evaluation *item, char *const *options,
                            prof_error *err)
{
    const bool ok = rebuild(store, item, options, false, err);
    if (ok && item->verdict == VERDICT_REBUILD_PLAINLY) {
        if (!package_skip(store, item->package.name, buf_str(&item->reason), err))
            return false;
        return reload(store, item, err);
    }
    if (ok || item->verdict == VERDICT_REBUILD_PLAINLY || err->code == PROF_ERROR_NOT_FOUND ||
        proc_interrupted())
        return ok;
    warn_to(store->warner, "%s: %s; trying a plain build", item->package.name, err->message);
    return rebuild(store, item, options, true, err);
}

/* Mode `trace` makes plain code, and unlike `off` it shows the hook the files. */
static bool build_both(struct store *store, struct evaluation *item, char *const *options,
                       const char *dir, prof_error *err)
{
    const struct path plain = trial_folder(dir, false), optimized = trial_folder(dir, true);
    item->mode = "trace";
    item->keep_in = plain.s;
    bool ok = rebuild(store, item, options, false, err);
    item->mode = NULL;
    item->keep_in = optimized.s;
    if (ok)
        ok = rebuild_somehow(store, item, options, err);
    item->keep_in = NULL;
    return ok;
}

static bool keep_the_faster(struct store *store, struct evaluation *item, char *const *options,
                            const struct trial_result *trial, prof_error *err)
{
    const char *const name = item->package.name;
    if (trial->outcome == TRIAL_NOT_MEASURED) {
        warn_to(store->warner, "%s: its bench was not timed: %s", name, trial->why.message);
        return true;
    }
    if (trial->outcome == TRIAL_MEASURED && !comparison_is_clearly_slower(&trial->comparison))
        return package_note_gain(store, name, &trial->comparison, err);
    const struct path reason =
        trial->outcome == TRIAL_MEASURED
            ? path_of("its optimised build was %.1f%% slower", -100 * trial->comparison.gain)
            : path_of("%s", trial->why.message);
    warn_to(store->warner, "%s: %s, so the plain one is built again", name, reason.s);
    evaluation_conclude(item, VERDICT_REBUILD_PLAINLY, reason.s);
    return rebuild_somehow(store, item, options, err);
}

static bool rebuild_measured(struct store *store, struct evaluation *item, char *const *options,
                             prof_error *err)
{
    const char *const bench = config_settings(store->config, item->package.name).bench;
    /* A build in another mode goes on training, and the last one is what counts. */
    if (!*bench || item->verdict != VERDICT_OPTIMIZE || item->mode)
        return rebuild_somehow(store, item, options, err);
    struct path dir;
    if (!fs_make_temp_dir(NULL, &dir, err))
        return false;
    bool ok = build_both(store, item, options, dir.s, err);
    if (ok && item->package.phase == PHASE_OPTIMIZED) {
        const struct trial_result trial = trial_run(dir.s, &item->package, bench);
        ok = keep_the_faster(store, item, options, &trial, err);
    }
    fs_remove_tree(dir.s, NULL);
    return ok;
}

static bool carry_out(struct store *store, struct evaluation *item, char *const *options,
                      prof_error *err)
{
    const struct package *package = &item->package;
    const uint64_t planned_from = package->stage;
    if (!reload(store, item, err))
        return false;
    if (package->stage != planned_from) {
        evaluation_conclude(item, VERDICT_LEFT, "it has been built or removed meanwhile");
        return true;
    }
    if (item->verdict != VERDICT_INSTALL &&
        (item->verdict == VERDICT_REBUILD || is_from_distribution(package)) &&
        !distribution_adopt(&item->package, item->install, err))
        return false;
    if (item->verdict != VERDICT_INSTALL && !rebuild_measured(store, item, options, err))
        return false;
    if (!distribution_deliver(store, item, err))
        return false;
    const bool stale = package->matched < config_settings(store->config, package->name).min_match;
    if (package->phase == PHASE_OPTIMIZED)
        evaluation_conclude(item, VERDICT_OPTIMIZED, stale ? "its profile is stale" : "");
    else if (package->phase == PHASE_INSTRUMENTED)
        evaluation_conclude(item, VERDICT_INSTRUMENTED, "");
    else
        evaluation_conclude(item, VERDICT_PLAIN,
                            *package->reason ? package->reason : "it has no usable runs");
    return true;
}

void evaluate_package(struct store *store, struct evaluation *item, char *const *options)
{
    prof_error err;
    const int claim = store_claim_package(store, item->package.name, &err);
    if (claim < 0 || !carry_out(store, item, options, &err))
        evaluation_conclude(item, VERDICT_FAILED, err.message);
    if (claim >= 0)
        close(claim);
}

void evaluate_clear(evaluation_list *plan)
{
    vec_each (item, plan) {
        package_clear(&item->package);
        buf_free(&item->reason);
    }
    vec_free(plan);
}
