#include "plan/rules.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/date.h"
#include "evidence/history.h"

/* docs/adaptive.md states these figures. */
#define ASSUMED_GAIN 0.1
#define COUNTED_RUN_SLOWDOWN 1.6
#define MIN_CPU_SECONDS 0.5
#define MIN_PACKAGED_SHARE 0.01
#define MAX_DRIFT 0.25
enum {
    BUILDS_A_COURSE = 5, /* two with a twin, which compile everything twice, and one without */
    MAX_PAYBACK_DAYS = 180,
    BYTES_A_BUILD_SECOND = 20000,
    MIN_BUILD_SECONDS = 30,
    TWIN_PATIENCE = 3, /* times max_instrumented_days, since a twin costs so little */
    DAYS_AFTER_GIVING_UP = 180,
    DAYS_AFTER_FAILURE = 7,
    DRIFT_FACTOR = 4,
    MAX_ONE_IN = 10000,
};

const char *action_name(enum action action)
{
    static const char *const names[] = {"leave",    "queue",    "train",          "wait",
                                        "optimize", "optimize", "rebuild-plainly"};
    return names[action];
}

uint64_t one_in_for_budget(double budget)
{
    return (uint64_t)fmin(ceil(COUNTED_RUN_SLOWDOWN / fmax(budget, 1e-9) - 1e-9), MAX_ONE_IN);
}

double build_seconds_for_size(uint64_t bytes)
{
    return fmax((double)bytes / BYTES_A_BUILD_SECOND, MIN_BUILD_SECONDS);
}

static double payback_days(const struct package_facts *facts)
{
    if (facts->seconds_a_day <= 0)
        return INFINITY;
    return BUILDS_A_COURSE * facts->build_seconds / (ASSUMED_GAIN * facts->seconds_a_day);
}

PRINTF_LIKE(2, 3) static struct ruling ruled(enum action action, const char *format, ...)
{
    struct ruling ruling = {.action = action};
    va_list args;
    va_start(args, format);
    vsnprintf(ruling.reason, sizeof ruling.reason, format, args);
    va_end(args);
    return ruling;
}

static struct ruling rule_on_training(const struct package_facts *facts)
{
    const bool twins = facts->one_in > 1;
    const uint64_t runs = facts->evidence.weight_of_round;
    const uint64_t day = facts->days_trained + 1;
    const bool overdue =
        facts->days_trained / (twins ? TWIN_PATIENCE : 1) >= facts->max_instrumented_days;
    if (facts->evidence.level == EVIDENCE_SETTLED)
        return ruled(ACTION_FINISH, "its profile has settled");
    if (overdue && (runs || facts->evidence.level != EVIDENCE_NONE))
        return ruled(ACTION_FINISH, "it has not settled in %" PRIu64 " days", facts->days_trained);
    if (overdue)
        return ruled(ACTION_ABANDON, "no run was counted in %" PRIu64 " days", facts->days_trained);
    if (twins && facts->standing == STANDING_TRAINING &&
        (runs >= FAIR_RUNS || (runs && facts->days_trained >= facts->max_instrumented_days)))
        return ruled(ACTION_REFINE, "it has %s; training goes on",
                     runs >= FAIR_RUNS ? "a fair profile" : "waited long for more runs");
    if (facts->obstacle)
        return ruled(ACTION_WAIT, "%s", facts->obstacle);
    if (twins && facts->standing == STANDING_TRAINING)
        return ruled(ACTION_WAIT, "day %" PRIu64 " of training, with %" PRIu64 " of %d runs", day,
                     runs, FAIR_RUNS);
    return ruled(ACTION_WAIT, "%sday %" PRIu64 " of training, until its profile settles",
                 facts->standing == STANDING_REFINING ? "optimised once; " : "", day);
}

/* Why an optimised package needs a new profile, or NULL. */
static const char *reason_to_retrain(const struct package_facts *facts)
{
    if (facts->stale)
        return "its source has moved away from its profile";
    /* By then the survey holds no day of the training. */
    if (facts->days_rested >= USAGE_DAYS && facts->drift >= MAX_DRIFT)
        return "its use has changed since it was trained";
    return NULL;
}

static struct ruling rule_on_untrained(const struct package_facts *facts)
{
    const bool optimized = facts->standing == STANDING_OPTIMIZED;
    const char *again = optimized ? reason_to_retrain(facts) : NULL;
    const char *kept = optimized ? "it stays optimised; " : "";
    if (facts->gave_up && facts->days_rested < DAYS_AFTER_GIVING_UP)
        return ruled(ACTION_LEAVE, "%s%s", kept, facts->gave_up);
    if (optimized && !again)
        return ruled(ACTION_LEAVE, "it is optimised");
    if (facts->excluded)
        return ruled(ACTION_LEAVE, "%s%s", kept, facts->excluded);
    if (facts->cpu_seconds < MIN_CPU_SECONDS || facts->packaged_share < MIN_PACKAGED_SHARE)
        return ruled(ACTION_LEAVE, "%sit is idle", kept);
    if (payback_days(facts) > MAX_PAYBACK_DAYS)
        return ruled(ACTION_LEAVE, "%srebuilding it would cost more than it saves in %d days", kept,
                     MAX_PAYBACK_DAYS);
    if (!again)
        again = "it is busy";
    if (facts->one_in <= 1)
        return ruled(ACTION_TRAIN, "%s; every run will be counted", again);
    return ruled(ACTION_TRAIN, "%s; one run in %" PRIu64 " will be counted", again, facts->one_in);
}

static struct ruling rule_on_standing(const struct package_facts *facts)
{
    switch (facts->standing) {
    case STANDING_BY_HAND:
        return ruled(ACTION_WAIT,
                     "its profile is not of this mode; it is optimised once it is ready");
    case STANDING_TRAINING:
    case STANDING_REFINING:
        return rule_on_training(facts);
    default:
        return rule_on_untrained(facts);
    }
}

struct ruling rule_on(const struct package_facts *facts)
{
    const bool counted = facts->standing != STANDING_PLAIN && facts->standing != STANDING_OPTIMIZED;
    struct ruling ruling = rule_on_standing(facts);
    const bool rebuilds = ruling.action != ACTION_LEAVE && ruling.action != ACTION_WAIT;
    if (rebuilds && facts->failure && facts->days_since_failure < DAYS_AFTER_FAILURE)
        ruling = ruled(counted ? ACTION_WAIT : ACTION_LEAVE,
                       "its rebuild failed, and is tried again after %d days: %s",
                       DAYS_AFTER_FAILURE, facts->failure);
    ruling.payback_days = payback_days(facts);
    ruling.chosen = facts->chosen;
    if (ruling.action == ACTION_TRAIN || ruling.action == ACTION_WAIT ||
        ruling.action == ACTION_REFINE)
        ruling.slowdown = facts->cpu_share * COUNTED_RUN_SLOWDOWN / fmax((double)facts->one_in, 1);
    return ruling;
}

static bool can_be_queued(const struct ruling *ruling)
{
    return ruling->action == ACTION_TRAIN && !ruling->chosen;
}

static int first_served(const void *left, const void *right)
{
    const struct ruling *a = *(struct ruling *const *)left, *b = *(struct ruling *const *)right;
    if (can_be_queued(a) != can_be_queued(b))
        return ORDER(can_be_queued(a), can_be_queued(b));
    return a->payback_days != b->payback_days ? ORDER(a->payback_days, b->payback_days)
                                              : ORDER(a, b);
}

void fit_budget(struct ruling **rulings, size_t count, double budget)
{
    double spent = 0;
    if (count)
        qsort(rulings, count, sizeof *rulings, first_served);
    for (size_t i = 0; i < count; i++) {
        struct ruling *ruling = rulings[i];
        if (can_be_queued(ruling) && spent + ruling->slowdown > budget + 1e-9) {
            ruling->action = ACTION_QUEUE;
            ruling->slowdown = 0;
            snprintf(ruling->reason, sizeof ruling->reason,
                     "it is busy, but training it now would pass the budget of %g%%", budget * 100);
        }
        spent += ruling->slowdown;
    }
}

/* libfoo.so.1.2 and libfoo.so.2 are one file. */
static uint64_t rate_key(const char *path)
{
    uint64_t key = 0;
    for (const char *at = path_base(path); *at; at++)
        if (!isdigit((unsigned char)*at) && *at != '.')
            key = hash_and_u64(key, (unsigned char)*at);
    return key;
}

static struct file_rate *rate_find(const file_rates *rates, uint64_t key)
{
    vec_each (rate, rates)
        if (rate->key == key)
            return rate;
    return NULL;
}

bool rates_of_usage(const struct package_usage *usage, uint64_t watched_us, file_rates *rates)
{
    vec_each (file, &usage->files) {
        const uint64_t key = rate_key((*file)->path);
        if (!rate_find(rates, key) && !vec_add(rates, (struct file_rate){key, 0}))
            return false;
        const double cores = (double)(*file)->cpu_us / fmax((double)watched_us, 1);
        rate_find(rates, key)->us_a_day += (uint64_t)(fmin(cores, 1e6) * SECONDS_A_DAY * 1e6);
    }
    return true;
}

double use_drift(const file_rates *then, const file_rates *now)
{
    double total = 0, grown = 0;
    vec_each (rate, now) {
        const struct file_rate *before = rate_find(then, rate->key);
        total += (double)rate->us_a_day;
        if (!before || rate->us_a_day / DRIFT_FACTOR > before->us_a_day)
            grown += (double)rate->us_a_day;
    }
    return then->len && total > 0 ? grown / total : 0;
}
