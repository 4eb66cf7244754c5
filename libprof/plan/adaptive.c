#include "plan/adaptive.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/date.h"
#include "base/proc.h"
#include "manager/manager.h"
#include "plan/distribution.h"
#include "training/training.h"

#define ADAPTIVE "adaptive"

/* Asking a manager runs a program, so `answers` remembers. */
static bool is_adaptive(struct map *answers, const char *name)
{
    const struct manager *manager = manager_named(name);
    const uint64_t *known = map_get(answers, hash_str(name));
    if (known || !manager)
        return known && *known;
    const char *given = getenv("PROFCTL_MODE");
    const bool answer = str_eq(manager->mode ? manager->mode().s : given ? given : "", ADAPTIVE);
    map_set(answers, hash_str(name), answer);
    return answer;
}

const char *adaptive_unwilling_manager(const struct plan *plan)
{
    struct map answers = {0};
    const char *unwilling = NULL;
    vec_each (item, &plan->items)
        if (!unwilling && item->ruling.action == ACTION_TRAIN &&
            !is_adaptive(&answers, item->manager))
            unwilling = item->manager;
    map_free(&answers);
    return unwilling;
}

static void follow_ruling(const struct plan_item *planned, bool enabled, struct evaluation *item)
{
    static const enum verdict verdicts[] = {
        [ACTION_LEAVE] = VERDICT_LEFT,
        [ACTION_QUEUE] = VERDICT_WAITING,
        [ACTION_TRAIN] = VERDICT_TRAIN,
        [ACTION_WAIT] = VERDICT_WAITING,
        [ACTION_REFINE] = VERDICT_OPTIMIZE,
        [ACTION_FINISH] = VERDICT_OPTIMIZE,
        [ACTION_ABANDON] = VERDICT_REBUILD_PLAINLY,
    };
    const enum action action = planned->ruling.action;
    const bool cut_short = action == ACTION_REFINE && !enabled;
    evaluation_conclude(item, verdicts[action],
                        cut_short ? "the adaptive mode is off, so its training ends"
                                  : planned->ruling.reason);
    if (action == ACTION_TRAIN || (action == ACTION_REFINE && enabled))
        item->mode = ADAPTIVE;
    item->install = true;
}

static void judge(const struct plan *plan, struct map *answers, struct evaluation *item)
{
    const struct plan_item *planned = plan_find(plan, item->package.name);
    if (!planned || planned->is_damaged || planned->facts.standing == STANDING_BY_HAND ||
        item->verdict == VERDICT_FAILED || item->verdict == VERDICT_INSTALL)
        return;
    const bool under_way = course_is_under_way(&planned->course, &planned->package);
    /* An instrumented package is left only if it cannot be rebuilt here, as after its removal. */
    if (under_way ? item->verdict == VERDICT_LEFT : !plan->usage.watched_us)
        return;
    const bool enabled = is_adaptive(answers, planned->manager);
    /* An update has replaced the local build; the hook will follow the course. */
    if (item->verdict == VERDICT_REBUILD && (enabled || under_way))
        item->mode = enabled ? ADAPTIVE : "optimize";
    else if (enabled || under_way)
        follow_ruling(planned, enabled, item);
}

static bool is_listed(const evaluation_list *list, const char *name)
{
    vec_each (item, list)
        if (item->package.name && str_eq(item->package.name, name))
            return true;
    return false;
}

static bool add_unknown(const struct store *store, const struct plan *plan, struct map *answers,
                        evaluation_list *list, prof_error *err)
{
    vec_each (planned, &plan->items) {
        if (planned->ruling.action != ACTION_TRAIN || is_listed(list, planned->package.name) ||
            !is_adaptive(answers, planned->manager))
            continue;
        struct evaluation *item = vec_push(list);
        if (!item)
            return fail_memory(err);
        if (!package_load(store, planned->package.name, &item->package, err))
            return false;
        follow_ruling(planned, true, item);
    }
    return true;
}

bool adaptive_judge(const struct store *store, const struct plan *plan, bool add,
                    evaluation_list *list, prof_error *err)
{
    struct map answers = {0};
    vec_each (item, list)
        if (item->package.name)
            judge(plan, &answers, item);
    const bool ok = !add || add_unknown(store, plan, &answers, list, err);
    map_free(&answers);
    return ok;
}

/* Gives a package that profctl has not built a record by which it can be. */
static bool adopt(struct store *store, const char *manager_name, struct package *package,
                  prof_error *err)
{
    const struct manager *manager = manager_named(manager_name);
    const struct path name = path_of("%s", package->name);
    if (package->recipe.len)
        return true;
    if (!store_create(store, err) || !store_lock(store, err))
        return false;
    struct package now;
    bool ok = package_load(store, name.s, &now, err);
    if (ok && now.stage != package->stage)
        ok = fail_as(err, PROF_ERROR_NOT_FOUND, "it has been built meanwhile");
    if (ok)
        ok = manager->adopt ? manager->adopt(&now, err) : distribution_adopt(&now, false, err);
    now.stage = hash_random();
    if (ok)
        ok = package_save(&now, err);
    store_unlock(store);
    package_clear(ok ? package : &now);
    if (ok)
        *package = now;
    return ok;
}

/* The hook reads the course, so this comes before the build. */
static bool ask_for_training(struct store *store, const struct plan_item *planned,
                             struct evaluation *item, struct course *course, prof_error *err)
{
    if (item->verdict == VERDICT_TRAIN) {
        if (!adopt(store, planned->manager, &item->package, err))
            return false;
        course->one_in = planned->facts.one_in;
        course->began = clock_date();
        course->refined = false;
    }
    course->with_profile = item->verdict == VERDICT_OPTIMIZE ||
                           planned->facts.standing == STANDING_OPTIMIZED ||
                           planned->facts.evidence.level >= EVIDENCE_GROWING;
    course->asked_after = item->package.stage;
    return course_save(&item->package, course, err);
}

/* Halves the counts, unless a new version has, so that the runs to come are judged on their own. */
static bool begin_round(struct store *store, const struct package *before, prof_error *err)
{
    struct package package;
    if (!store_lock(store, err))
        return false;
    bool ok = package_load(store, before->name, &package, err);
    if (ok && package.epoch == before->epoch) {
        package.epoch++;
        ok = package_save(&package, err);
    }
    package_clear(&package);
    store_unlock(store);
    return ok;
}

static void end_course(const struct plan_item *planned, const struct package *package,
                       struct course *course)
{
    course->last_one_in = course->one_in;
    course->one_in = 0;
    course->ended = clock_date();
    course->version = course_text(package->version);
    course->gave_up = course_text(package->barred ? "" : package->reason);
    course->twins_to_blame = package->twinless.len || planned->ruling.action == ACTION_ABANDON;
    course->rates = planned->rates;
}

/* Twins that have done their work need not wait for a rebuild that fails. */
static bool note_failure(struct store *store, const struct plan_item *planned,
                         const struct evaluation *item, struct course *course, prof_error *err)
{
    if (!course_is_under_way(course, &item->package) || item->package.stage == course->asked_after)
        *course = planned->course;
    if (!proc_interrupted()) {
        course->failed_at = clock_date();
        course->failure = course_text(buf_str(&item->reason));
    }
    if (planned->ruling.action == ACTION_FINISH && item->package.one_in > 1)
        return training_stop(store, &item->package, err);
    return true;
}

static uint64_t children_cpu_us(void)
{
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    return (uint64_t)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000 +
           (uint64_t)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

/* `course` borrows its rates from the plan. */
static bool take_step(struct store *store, const struct plan_item *planned, struct evaluation *item,
                      char *const *options, prof_error *err)
{
    struct course course = planned->course;
    const struct package *package = &item->package;
    const enum verdict asked = item->verdict;
    if (item->mode && asked != VERDICT_REBUILD &&
        !ask_for_training(store, planned, item, &course, err))
        return false;
    const uint64_t cpu_before = children_cpu_us();
    evaluate_package(store, item, options);
    if (item->verdict == VERDICT_LEFT)
        return true;
    bool ok = true;
    if (item->verdict == VERDICT_FAILED) {
        ok = note_failure(store, planned, item, &course, err);
    } else {
        course.failure = course_text("");
        course.build_cpu_us = (children_cpu_us() - cpu_before) / (package->one_in > 1 ? 2 : 1);
        course.refined |= asked == VERDICT_OPTIMIZE;
        if (package->phase != PHASE_INSTRUMENTED)
            end_course(planned, package, &course);
        else if (asked == VERDICT_OPTIMIZE && package->optimized_too)
            evaluation_conclude(item, VERDICT_OPTIMIZED, "its training goes on");
    }
    if (asked == VERDICT_TRAIN && package->phase == PHASE_INSTRUMENTED &&
        planned->facts.evidence.level != EVIDENCE_NONE)
        ok = begin_round(store, &planned->package, err);
    return package->exists ? course_save(package, &course, err) && ok : ok;
}

void adaptive_evaluate(struct store *store, const struct plan *plan, struct evaluation *item,
                       char *const *options)
{
    const struct plan_item *planned = plan_find(plan, item->package.name);
    if (item->verdict == VERDICT_OPTIMIZE)
        evidence_warn_if_thin(store, &item->package);
    if (!planned || item->verdict == VERDICT_INSTALL ||
        (item->verdict != VERDICT_TRAIN &&
         !course_is_under_way(&planned->course, &planned->package))) {
        evaluate_package(store, item, options);
        return;
    }
    /* The build takes the package's own claim, and this one keeps a second `evaluate` off. */
    prof_error err;
    const int claim =
        store_claim_package(store, path_of("%s's course", item->package.name).s, &err);
    if (claim < 0)
        evaluation_conclude(item, VERDICT_LEFT, "another 'profctl evaluate' is rebuilding it");
    else if (!take_step(store, planned, item, options, &err))
        evaluation_conclude(item, err.code == PROF_ERROR_NOT_FOUND ? VERDICT_LEFT : VERDICT_FAILED,
                            err.message);
    if (claim >= 0)
        close(claim);
}
