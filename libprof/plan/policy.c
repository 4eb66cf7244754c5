#include "plan/policy.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "bundle/bundle.h"
#include "config/skip_list.h"
#include "package/collect.h"
#include "package/lifecycle.h"
#include "package/status.h"
#include "plan/bootstrap.h"
#include "plan/course.h"
#include "sharing/fetch.h"
#include "wrapper/identify.h"

enum wish {
    WISH_NONE,
    WISH_OFF,
    WISH_AUTO,
    WISH_INSTRUMENT,
    WISH_OPTIMIZE,
    WISH_TRACE,
    WISH_ADAPTIVE
};

struct question {
    struct store *store;
    const struct stage_request *request;
    enum wish wish;
    struct package package;
    struct decision *decision;
    prof_error *err;
};

static enum wish wish_named(const struct store *store, const char *name)
{
    static const char *const names[] = {"",         "off",   "auto",    "instrument",
                                        "optimize", "trace", "adaptive"};
    for (enum wish wish = 0; name && wish < COUNT_OF(names); wish++)
        if (str_eq(name, names[wish]))
            return wish;
    if (name)
        warn_to(store->warner,
                "PROFCTL_MODE is '%s', not off, adaptive, auto, instrument, optimize or trace; "
                "taken as off",
                name);
    return WISH_NONE;
}

static bool failed_just_now(const char *name)
{
    struct strv names = {0};
    const char *listed = getenv(PLAIN_VARIABLE);
    strv_split(&names, listed ? listed : "", " ");
    const bool found = strv_has(&names, name);
    strv_free(&names);
    return found;
}

/* A failure may have been a passing one, so another version or an explicit mode tries again. */
static bool is_barred(const struct question *question)
{
    const struct package *package = &question->package;
    if (failed_just_now(package->name))
        return true;
    return package->barred && str_eq(package->version, question->request->version) &&
           question->wish != WISH_INSTRUMENT && question->wish != WISH_OPTIMIZE;
}

const char *policy_skip_reason(const struct store *store, const char *name)
{
    const char *skip = config_settings(store->config, name).skip;
    if (str_matches(skip, "no false off"))
        return NULL;
    if (package_is_skipped_by_default(name))
        return "it is on the default list of the 'skip' setting";
    return str_matches(skip, "yes true on") || package_name_matches(name, skip)
               ? "the 'skip' setting names it"
               : NULL;
}

static const char *reason_to_skip(const struct question *question)
{
    const struct stage_request *request = question->request;
    if (question->decision->barred)
        return "its build fails under profctl";
    if (question->wish == WISH_NONE)
        return NULL;
    if (question->wish == WISH_OFF)
        return "it was built with profctl turned off";
    return request->skip ? request->skip : policy_skip_reason(question->store, request->package);
}

/* Fails, with the reason, for a compiler that has to be bootstrapped this time. */
static bool can_be_profiled(const struct store *store, const struct stage_request *request,
                            prof_error *why)
{
    const struct bootstrap_request build = {request->manager, request->package, request->version,
                                            request->compiler, request->recipe};
    return !package_bootstraps(request->package) || bootstrap_allow_one_stage(store, &build, why);
}

static void choose(struct decision *decision, enum build_mode mode)
{
    decision->recorded = decision->wrapped = true;
    decision->mode = mode;
}

/* A package that picks a compiler of its own has no data for the default one, and needs none. */
static bool suits_compiler(const struct question *question, const char *series)
{
    bool suits = hash_str(series) == question->package.compiler;
    vec_each (target, &question->decision->profile.targets)
        suits |= str_starts(target->name, series);
    return suits;
}

static bool choose_by_profile(struct question *question, const char *series)
{
    const struct package *package = &question->package;
    struct decision *decision = question->decision;
    const bool automatic = question->wish == WISH_AUTO;
    struct package_status status;
    if (!status_scan(question->store, package, &status, question->err))
        return false;
    const bool trained = status.state == STATE_READY || status.state == STATE_OPTIMIZED ||
                         status.state == STATE_SKIPPED || status.overdue || package->imported;
    if (package->exists && (trained || !automatic) &&
        !collect_profile(question->store, package, &decision->profile, question->err))
        return false;
    if (profile_total(&decision->profile) && (!automatic || suits_compiler(question, series))) {
        choose(decision, MODE_OPTIMIZE);
        return snapshot_add_units(package, &decision->profile, question->err);
    }
    if (!automatic)
        warn_to(question->store->warner, "there is no profile of '%s', so it is built plainly",
                package->name);
    choose(decision, automatic ? MODE_INSTRUMENT : MODE_PLAIN);
    return true;
}

/* Where the store cannot be written to, a fetched profile serves like a recipe's own bundle. */
static bool fetch_and_choose(struct question *question, const char *series)
{
    struct store *store = question->store;
    struct decision *decision = question->decision;
    const char *name = question->request->package;
    const bool storeless = !store_is_manageable(store->dir.s);
    if (fetch_for_build(store, name, storeless ? &decision->profile : NULL) && storeless) {
        decision->hermetic = true;
        choose(decision, MODE_OPTIMIZE);
        return true;
    }
    package_clear(&question->package);
    if (!package_load(store, name, &question->package, question->err))
        return false;
    return choose_by_profile(question, series);
}

/* Only `evaluate` starts training. Any other build uses the profile, or else is not touched. */
static bool choose_by_course(struct question *question, const char *series)
{
    const struct package *package = &question->package;
    struct decision *decision = question->decision;
    struct course course;
    bool ok = course_load(package, &course, question->err);
    const bool trains = course_trains_next(&course, package);
    if (ok && package->exists && (!trains || (course.with_profile && course.one_in > 1)))
        ok = collect_profile(question->store, package, &decision->profile, question->err);
    if (!profile_total(&decision->profile) || !suits_compiler(question, series))
        profile_clear(&decision->profile);
    const bool optimizes = decision->profile.targets.len;
    decision->one_in = trains ? (unsigned)course.one_in : 0;
    if (trains || optimizes)
        choose(decision, trains ? MODE_INSTRUMENT : MODE_OPTIMIZE);
    course_clear(&course);
    return ok && (!optimizes || snapshot_add_units(package, &decision->profile, question->err));
}

static bool choose_mode(struct question *question)
{
    struct decision *decision = question->decision;
    if (question->wish == WISH_TRACE) {
        choose(decision, MODE_TRACE);
        return true;
    }
    const struct path series = toolchain_series(question->request->compiler);
    decision->compiler = hash_str(series.s);
    if (question->wish == WISH_ADAPTIVE)
        return choose_by_course(question, series.s);
    if (question->wish != WISH_INSTRUMENT)
        return fetch_and_choose(question, series.s);
    choose(decision, MODE_INSTRUMENT);
    return true;
}

/* With twins, a package that has been optimised need not give that up while it trains. */
static bool apply_one_in(struct question *question)
{
    const struct package *package = &question->package;
    struct decision *decision = question->decision;
    if (decision->mode != MODE_INSTRUMENT || decision->one_in)
        return true;
    decision->one_in = config_settings(question->store->config, package->name).one_in;
    profile_clear(&decision->profile);
    if (decision->one_in == 1 || isnan(package->matched))
        return true;
    return collect_profile(question->store, package, &decision->profile, question->err);
}

static bool decide_with_store(struct question *question)
{
    const struct package *package = &question->package;
    struct decision *decision = question->decision;
    const bool wanted = question->wish > WISH_OFF;
    decision->recorded = wanted || package->exists;
    decision->barred = is_barred(question);
    const char *reason = reason_to_skip(question);
    prof_error why;
    if (!reason && wanted && question->wish != WISH_TRACE &&
        !can_be_profiled(question->store, question->request, &why))
        reason = why.message;
    if (reason)
        decision->reason = path_of("%s", reason);
    return reason || !wanted || choose_mode(question);
}

static void decide_with_bundle(const struct store *store, const struct stage_request *request,
                               struct decision *decision)
{
    prof_error cause;
    if (request->skip || failed_just_now(request->package))
        return;
    if (!can_be_profiled(store, request, &cause)) {
        warn_to(store->warner, "building without %s: %s", request->bundle, cause.message);
        return;
    }
    decision->recorded = decision->hermetic = true;
    if (bundle_read_profile(request->bundle, &decision->profile, store->warner, &cause)) {
        choose(decision, MODE_OPTIMIZE);
        return;
    }
    warn_to(store->warner, "building without %s", cause.message);
    decision->reason = path_of("its bundle cannot be read");
}

bool policy_decide(struct store *store, const struct stage_request *request,
                   struct decision *decision, prof_error *err)
{
    *decision = (struct decision){.mode = MODE_PLAIN};
    struct question question = {store, request, wish_named(store, request->mode),
                                .decision = decision, .err = err};
    if (request->bundle && (question.wish == WISH_AUTO || question.wish == WISH_ADAPTIVE ||
                            question.wish == WISH_OPTIMIZE)) {
        decide_with_bundle(store, request, decision);
        return true;
    }
    bool ok = package_load(store, request->package, &question.package, err);
    if (ok)
        ok = decide_with_store(&question);
    if (ok)
        ok = apply_one_in(&question);
    package_clear(&question.package);
    return ok;
}
