#include "plan/plan.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/date.h"
#include "config/skip_list.h"
#include "plan/policy.h"
#include "training/training.h"

static uint64_t days_since(uint64_t date)
{
    const uint64_t then = date / SECONDS_A_DAY;
    return clock_day() > then ? clock_day() - then : 0;
}

static void add_usage(const struct plan *plan, struct plan_item *item, bool *is_there)
{
    struct package_facts *facts = &item->facts;
    uint64_t bytes = 0;
    for (size_t i = 0; item->usage && i < item->usage->files.len; i++) {
        struct stat info;
        if (stat(item->usage->files.at[i]->path, &info) == 0)
            bytes += (uint64_t)info.st_size;
    }
    *is_there = bytes || !item->usage;
    facts->build_seconds = item->course.build_cpu_us ? (double)item->course.build_cpu_us / 1e6
                                                     : build_seconds_for_size(bytes);
    if (!item->usage)
        return;
    const double cpu_us = (double)item->usage->cpu_us;
    facts->cpu_seconds = cpu_us / 1e6;
    facts->seconds_a_day = cpu_us / (double)plan->usage.watched_us * SECONDS_A_DAY;
    facts->cpu_share = cpu_us / (double)plan->ranking.cpu_us;
    facts->packaged_share = cpu_us / (double)plan->ranking.packaged_us;
    facts->drift = use_drift(&item->course.rates, &item->rates);
}

static enum standing standing_of(const struct plan_item *item, const struct package_status *status)
{
    const struct package *package = &item->package;
    if (course_is_under_way(&item->course, package))
        return item->course.refined ? STANDING_REFINING : STANDING_TRAINING;
    if (package->phase == PHASE_OPTIMIZED)
        return STANDING_OPTIMIZED;
    const bool given_a_profile = status->state == STATE_READY &&
                                 (package->imported || item->facts.evidence.level == EVIDENCE_NONE);
    return package->phase == PHASE_INSTRUMENTED || given_a_profile ? STANDING_BY_HAND
                                                                   : STANDING_PLAIN;
}

static void add_rate(const struct plan *plan, const struct settings *settings,
                     struct plan_item *item)
{
    struct package_facts *facts = &item->facts;
    facts->chosen = settings->full_counters || settings->one_in > 1;
    if (item->package.phase == PHASE_INSTRUMENTED)
        facts->one_in = item->package.one_in > 1 ? item->package.one_in : 1;
    else if (facts->chosen)
        facts->one_in = settings->full_counters ? 1 : settings->one_in;
    else
        facts->one_in = one_in_for_budget(plan->budget);
}

/* Why the busiest file of a package with twins records no runs, or "". */
static struct path obstacle_of(const struct store *store, const struct plan_item *item)
{
    const struct package *package = &item->package;
    if (!item->usage || package->one_in < 2)
        return (struct path){""};
    if (training_is_stopped(store, package))
        return path_of("its training is stopped");
    const char *busiest = item->usage->files.at[0]->path, *reason = NULL;
    vec_each (binary, &package->binaries)
        if (str_eq(path_real(binary->path).s, busiest))
            reason = training_obstacle(store, package, binary);
    vec_each (binary, &package->twinless)
        if (str_eq(path_real(binary->path).s, busiest))
            reason = binary->reason;
    return reason ? path_of("%s: %s", path_base(busiest), reason) : (struct path){""};
}

static const char *exclusion_of(const struct store *store, const struct plan_item *item)
{
    const struct package *package = &item->package;
    const char *gave_up = item->course.gave_up.s;
    if (package->exists && !*package->manager)
        return "the store has a build tree of this name";
    if (package->phase == PHASE_SKIPPED && !(*gave_up && str_starts(package->reason, gave_up) &&
                                             item->facts.one_in < item->course.last_one_in))
        return package->reason;
    if (package_bootstraps(package->name) && item->facts.one_in > 1)
        return "a compiler that builds itself is trained only with full_counters";
    return policy_skip_reason(store, package->name);
}

static void rule(const struct store *store, const struct plan *plan, struct plan_item *item,
                 const struct package_status *status)
{
    const struct settings settings = config_settings(store->config, item->package.name);
    const struct course *course = &item->course;
    bool is_there;
    add_usage(plan, item, &is_there);
    add_rate(plan, &settings, item);
    item->facts.standing = standing_of(item, status);
    item->facts.max_instrumented_days = settings.max_instrumented_days;
    item->facts.days_trained = days_since(course->began);
    item->facts.days_rested = days_since(course->ended);
    item->facts.days_since_failure = days_since(course->failed_at);
    /* Old counts can keep the share low, so one version is trained only once for this. */
    item->facts.stale =
        status->state == STATE_STALE && !str_eq(course->version.s, item->package.version);

    struct package_facts facts = item->facts;
    const struct path obstacle = obstacle_of(store, item);
    const bool had_twins = course->last_one_in > 1;
    const struct path gave_up =
        path_of("%s%s", course->gave_up.s,
                had_twins && course->twins_to_blame ? "; full_counters would train it" : "");
    facts.excluded = is_there ? exclusion_of(store, item) : "the files that were busy are gone";
    facts.obstacle = *obstacle.s ? obstacle.s : NULL;
    facts.failure = *course->failure.s ? course->failure.s : NULL;
    if (*gave_up.s && !(had_twins && settings.full_counters))
        facts.gave_up = gave_up.s;
    item->ruling = rule_on(&facts);
}

static bool study(const struct store *store, const struct plan *plan, struct run_span files,
                  enum evidence_look look, struct plan_item *item, prof_error *err)
{
    struct package_status status = {0};
    if (!course_load(&item->package, &item->course, err))
        return false;
    if (item->usage && !rates_of_usage(item->usage, plan->usage.watched_us, &item->rates))
        return fail_memory(err);
    const bool ok = status_of(store, &item->package, files, &status, err);
    if (ok) {
        item->facts.evidence = evidence_of(store, &item->package, files, &status, look);
        rule(store, plan, item, &status);
    }
    status_clear(&status);
    return ok;
}

static void item_clear(struct plan_item *item)
{
    package_clear(&item->package);
    course_clear(&item->course);
    vec_free(&item->rates);
}

/* False when memory is short. */
static bool add_item(const struct store *store, const struct run_list *list, const char *name,
                     const struct package_usage *usage, enum evidence_look look, struct plan *plan)
{
    struct plan_item item = {.usage = usage};
    prof_error cause;
    bool ok = package_load(store, name, &item.package, &cause);
    /* A build tree has no place in the plan, but its runs are dated with the rest. */
    const bool listed = usage || !ok || *item.package.manager;
    if (ok && (listed || look == EVIDENCE_RECORD))
        ok = study(store, plan, runs_of_package(list, name), look, &item, &cause);
    const bool is_short = !ok && cause.code == PROF_ERROR_MEMORY;
    if (!ok && !is_short) {
        bool is_there;
        add_usage(plan, &item, &is_there);
        item.ruling = (struct ruling){ACTION_LEAVE, .payback_days = INFINITY};
        snprintf(item.ruling.reason, sizeof item.ruling.reason, "%.500s", cause.message);
        item.is_damaged = true;
    }
    if (!is_short)
        item.manager = *item.package.manager || !usage ? item.package.manager : usage->manager;
    if (listed && !is_short && vec_add(&plan->items, item))
        return true;
    item_clear(&item);
    return !listed && !is_short;
}

static bool add_items(const struct store *store, const struct run_list *list,
                      enum evidence_look look, struct plan *plan, prof_error *err)
{
    struct strv names = {0};
    struct map surveyed = {0};
    bool added = true;
    vec_each (usage, &plan->ranking.packages) {
        added &= map_set(&surveyed, hash_str(usage->name), 1);
        if (*usage->name)
            added &= add_item(store, list, usage->name, usage, look, plan);
    }
    const bool ok = store_packages(store, &names, err);
    vec_each (name, &names)
        if (!map_get(&surveyed, hash_str(*name)))
            added &= add_item(store, list, *name, NULL, look, plan);
    map_free(&surveyed);
    strv_free(&names);
    return added ? ok : fail_memory(err);
}

static bool apply_budget(struct plan *plan, prof_error *err)
{
    struct ruling **rulings = calloc(plan->items.len + 1, sizeof *rulings);
    if (!rulings)
        return fail_memory(err);
    for (size_t i = 0; i < plan->items.len; i++)
        rulings[i] = &plan->items.at[i].ruling;
    fit_budget(rulings, plan->items.len, plan->budget);
    free(rulings);
    vec_each (item, &plan->items)
        plan->slowdown += item->ruling.slowdown;
    return true;
}

bool plan_make(struct store *store, enum evidence_look look, struct plan *plan, prof_error *err)
{
    struct run_list list;
    *plan = (struct plan){.budget = config_settings(store->config, NULL).training_budget};
    if (!usage_load(store, &plan->usage, err))
        return false;
    if (!usage_rank(&plan->usage, &plan->ranking))
        return fail_memory(err);
    if (!runs_open(store, &list, err))
        return false;
    const bool ok = add_items(store, &list, look, plan, err);
    runs_close(store, &list);
    return ok && apply_budget(plan, err);
}

const struct plan_item *plan_find(const struct plan *plan, const char *name)
{
    vec_each (item, &plan->items)
        if (str_eq(item->package.name, name))
            return item;
    return NULL;
}

void plan_clear(struct plan *plan)
{
    vec_each (item, &plan->items)
        item_clear(item);
    vec_free(&plan->items);
    ranking_clear(&plan->ranking);
    usage_clear(&plan->usage);
}
