#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#undef fail /* the library has its own */
#include "plan/rules.h"

static struct package_facts busy(enum standing standing)
{
    return (struct package_facts){
        .standing = standing,
        .cpu_seconds = 3600,
        .seconds_a_day = 3600,
        .cpu_share = 0.5,
        .packaged_share = 0.5,
        .build_seconds = 60,
        .one_in = 32,
        .max_instrumented_days = 30,
    };
}

#define assert_ruled(facts, expected, part)                                                        \
    do {                                                                                           \
        const struct ruling ruling = rule_on(&(facts));                                            \
        assert_int_equal(ruling.action, expected);                                                 \
        assert_non_null(strstr(ruling.reason, part));                                              \
    } while (0)

static void only_what_pays_is_trained(void **state)
{
    (void)state;
    struct package_facts facts = busy(STANDING_PLAIN);
    assert_ruled(facts, ACTION_TRAIN, "one run in 32");
    facts.build_seconds = 4 * 3600;
    assert_ruled(facts, ACTION_LEAVE, "cost more than it saves");
    facts = busy(STANDING_PLAIN);
    facts.packaged_share = 0.009;
    assert_ruled(facts, ACTION_LEAVE, "idle");
    /* A few samples of a short survey are no rate. */
    facts = busy(STANDING_PLAIN);
    facts.cpu_seconds = 0.2;
    assert_ruled(facts, ACTION_LEAVE, "idle");
    facts = busy(STANDING_PLAIN);
    facts.excluded = "on the list";
    assert_ruled(facts, ACTION_LEAVE, "on the list");
}

static void training_optimises_twice(void **state)
{
    (void)state;
    struct package_facts facts = busy(STANDING_TRAINING);
    facts.evidence = (struct evidence){EVIDENCE_THIN, .weight_of_round = 63};
    assert_ruled(facts, ACTION_WAIT, "63 of 64 runs");
    facts.evidence = (struct evidence){EVIDENCE_GROWING, .weight_of_round = 64};
    assert_ruled(facts, ACTION_REFINE, "fair");
    facts.standing = STANDING_REFINING;
    assert_ruled(facts, ACTION_WAIT, "optimised once");
    facts.evidence.level = EVIDENCE_SETTLED;
    assert_ruled(facts, ACTION_FINISH, "settled");
    facts.standing = STANDING_OPTIMIZED;
    assert_ruled(facts, ACTION_LEAVE, "optimised");
}

static void old_runs_are_no_evidence_for_new_training(void **state)
{
    (void)state;
    struct package_facts facts = busy(STANDING_TRAINING);
    facts.evidence = (struct evidence){EVIDENCE_GROWING, .runs = 5000};
    assert_ruled(facts, ACTION_WAIT, "0 of 64 runs");
}

static void training_always_ends(void **state)
{
    (void)state;
    struct package_facts facts = busy(STANDING_TRAINING);
    facts.days_trained = 89;
    facts.obstacle = "it is a service";
    assert_ruled(facts, ACTION_WAIT, "it is a service");
    facts.days_trained = 90;
    assert_ruled(facts, ACTION_ABANDON, "no run");
    facts.evidence = (struct evidence){EVIDENCE_THIN, .weight_of_round = 3};
    assert_ruled(facts, ACTION_FINISH, "90 days");
    facts.days_trained = 30;
    assert_ruled(facts, ACTION_REFINE, "waited long");
}

static void full_counters_are_optimised_once_and_sooner(void **state)
{
    (void)state;
    struct package_facts facts = busy(STANDING_TRAINING);
    facts.one_in = 1;
    facts.evidence = (struct evidence){EVIDENCE_GROWING, .weight_of_round = 500};
    facts.days_trained = 29;
    assert_ruled(facts, ACTION_WAIT, "settles");
    facts.days_trained = 30;
    assert_ruled(facts, ACTION_FINISH, "30 days");
}

static void drift_trains_again_only_what_is_still_busy(void **state)
{
    (void)state;
    struct package_facts facts = busy(STANDING_OPTIMIZED);
    facts.drift = 0.5;
    facts.days_rested = USAGE_DAYS - 1;
    assert_ruled(facts, ACTION_LEAVE, "optimised");
    facts.days_rested = USAGE_DAYS;
    assert_ruled(facts, ACTION_TRAIN, "its use has changed");
    facts = busy(STANDING_OPTIMIZED);
    facts.stale = true;
    assert_ruled(facts, ACTION_TRAIN, "its source");
    facts.packaged_share = 0;
    assert_ruled(facts, ACTION_LEAVE, "idle");
}

static void trouble_is_not_repeated_every_day(void **state)
{
    (void)state;
    struct package_facts facts = busy(STANDING_PLAIN);
    facts.failure = "no disk";
    facts.days_since_failure = 6;
    assert_ruled(facts, ACTION_LEAVE, "no disk");
    facts.days_since_failure = 7;
    assert_ruled(facts, ACTION_TRAIN, "busy");
    facts.gave_up = "it is setuid";
    facts.days_rested = 179;
    assert_ruled(facts, ACTION_LEAVE, "setuid");
    facts.days_rested = 180;
    assert_ruled(facts, ACTION_TRAIN, "busy");
}

static void the_budget_sets_the_rate(void **state)
{
    (void)state;
    assert_int_equal(one_in_for_budget(0.05), 32);
    assert_int_equal(one_in_for_budget(0.03), 54);
    assert_int_equal(one_in_for_budget(1), 2);
    assert_int_equal(one_in_for_budget(0), 10000);
}

static void the_budget_goes_to_what_pays_soonest(void **state)
{
    (void)state;
    struct package_facts costly = busy(STANDING_PLAIN), cheap = costly, service = costly;
    costly.build_seconds = 600;
    cheap.cpu_share = 0.3;
    service.cpu_share = 0.0125;
    service.one_in = 1;
    service.chosen = true;
    struct ruling rulings[] = {rule_on(&costly), rule_on(&cheap), rule_on(&service)};
    struct ruling *order[] = {&rulings[0], &rulings[1], &rulings[2]};
    fit_budget(order, 2, 0.05);
    assert_int_equal(rulings[0].action, ACTION_TRAIN);
    fit_budget(order, 3, 0.05);
    assert_int_equal(rulings[0].action, ACTION_QUEUE);
    assert_int_equal(rulings[1].action, ACTION_TRAIN);
    assert_float_equal(rulings[0].slowdown + rulings[1].slowdown + rulings[2].slowdown, 0.035,
                       1e-9);
    fit_budget(order, 3, 0);
    assert_int_equal(rulings[1].action, ACTION_QUEUE);
    assert_int_equal(rulings[2].action, ACTION_TRAIN);
}

/* Two files, and the seconds that each took in an hour. */
static file_rates rates(const char *first, uint64_t first_s, const char *second, uint64_t second_s)
{
    struct usage usage = {0};
    struct usage_ranking ranking = {0};
    file_rates list = {0};
    assert_true(usage_add(&usage, first, "portage", "app", first_s * 1000000));
    assert_true(usage_add(&usage, second, "portage", "app", second_s * 1000000));
    assert_true(usage_rank(&usage, &ranking));
    assert_true(rates_of_usage(&ranking.packages.at[0], UINT64_C(3600) * 1000000, &list));
    ranking_clear(&ranking);
    usage_clear(&usage);
    return list;
}

static void use_drifts_when_a_file_gets_busy(void **state)
{
    (void)state;
    file_rates then = rates("/lib/libapp.so.1.2", 100, "/bin/tool", 1);
    file_rates upgraded = rates("/lib/libapp.so.2", 300, "/bin/tool", 2);
    file_rates shifted = rates("/lib/libapp.so.1.2", 60, "/bin/tool", 40);
    assert_float_equal(use_drift(&then, &upgraded), 0, 1e-6);
    assert_float_equal(use_drift(&then, &shifted), 0.4, 1e-6);
    assert_float_equal(use_drift(&(file_rates){0}, &shifted), 0, 1e-6);
    vec_free(&then);
    vec_free(&upgraded);
    vec_free(&shifted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_pays_is_trained),
        cmocka_unit_test(training_optimises_twice),
        cmocka_unit_test(old_runs_are_no_evidence_for_new_training),
        cmocka_unit_test(training_always_ends),
        cmocka_unit_test(full_counters_are_optimised_once_and_sooner),
        cmocka_unit_test(drift_trains_again_only_what_is_still_busy),
        cmocka_unit_test(trouble_is_not_repeated_every_day),
        cmocka_unit_test(the_budget_sets_the_rate),
        cmocka_unit_test(the_budget_goes_to_what_pays_soonest),
        cmocka_unit_test(use_drifts_when_a_file_gets_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
