#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#undef fail /* the library has its own */
#include "evidence/history.h"

enum { KINDS = 4, FIRST_DAY = 20000 };

/* Edge N has the Nth count. */
static edge_counts edges(const uint64_t counts[KINDS])
{
    edge_counts list = {0};
    for (uint64_t i = 0; i < KINDS; i++)
        if (counts[i])
            assert_true(vec_add(&list, (struct edge_count){i + 1, counts[i]}));
    return list;
}

static double cover(const uint64_t older[KINDS], const uint64_t newer[KINDS])
{
    edge_counts a = edges(older), b = edges(newer);
    const double share = edges_cover(&a, &b);
    vec_free(&a);
    vec_free(&b);
    return share;
}

#define COUNTS(...) ((const uint64_t[KINDS]){__VA_ARGS__})

static void cover_forgives_proportions_but_not_new_code(void **state)
{
    (void)state;
    assert_float_equal(cover(COUNTS(80, 20), COUNTS(2000, 8000)), 1, 1e-9);
    assert_float_equal(cover(COUNTS(100), COUNTS(75, 25)), 0.75, 1e-9);
    assert_float_equal(cover(COUNTS(75, 25), COUNTS(100)), 1, 1e-9);
    assert_float_equal(cover(COUNTS(15, 1), COUNTS(1, 1)), 1, 1e-9);
    assert_float_equal(cover(COUNTS(16, 1), COUNTS(1, 1)), 0.5, 1e-9);
    assert_float_equal(cover(COUNTS(0), COUNTS(1)), 0, 1e-9);
}

/* A package in use, with the totals that its profile would hold. */
struct use {
    struct history history;
    uint64_t day, runs, totals[KINDS];
};

static struct use new_use(void)
{
    return (struct use){.history = history_new(0, FIRST_DAY), .day = FIRST_DAY};
}

static void use_for(struct use *use, unsigned days, uint64_t runs, const uint64_t counts[KINDS])
{
    for (; days; days--, use->day++) {
        use->runs += runs;
        for (size_t i = 0; i < KINDS; i++)
            use->totals[i] += counts[i];
        edge_counts all = edges(use->totals);
        assert_true(history_note(&use->history, use->day, use->runs, &all));
    }
}

static void steady_use_settles_on_the_fourteenth_day(void **state)
{
    (void)state;
    struct use use = new_use();
    use_for(&use, 13, 1000, COUNTS(500, 30));
    assert_false(use.history.summary.settled);
    use_for(&use, 1, 1000, COUNTS(500, 30));
    assert_true(use.history.summary.settled);
    assert_int_equal(use.history.summary.days, 14);
    assert_int_equal(use.history.summary.dated_runs, 14000);
    history_clear(&use.history);
}

static void each_half_needs_its_runs(void **state)
{
    (void)state;
    struct use use = new_use();
    use_for(&use, 31, 16, COUNTS(500));
    assert_false(use.history.summary.settled);
    use_for(&use, 1, 16, COUNTS(500));
    assert_true(use.history.summary.settled);
    history_clear(&use.history);
}

static void new_work_unsettles_until_the_older_half_has_it(void **state)
{
    (void)state;
    struct use use = new_use();
    use_for(&use, 14, 100, COUNTS(100));
    use_for(&use, 7, 100, COUNTS(100, 100));
    assert_false(use.history.summary.settled);
    assert_in_range(use.history.summary.cover * 100, 55, 65);
    use_for(&use, 14, 100, COUNTS(100, 100));
    assert_true(use.history.summary.settled);
    history_clear(&use.history);
}

static void two_looks_a_day_apart_are_no_halves(void **state)
{
    (void)state;
    struct use use = new_use();
    use.day += 20;
    use_for(&use, 2, 1000, COUNTS(100));
    assert_float_equal(use.history.summary.cover, 1, 1e-9);
    assert_false(use.history.summary.settled);
    history_clear(&use.history);
}

static void a_service_settles_without_runs_but_not_in_a_day(void **state)
{
    (void)state;
    struct use use = new_use();
    for (unsigned look = 0; look < 24; look++, use.day--)
        use_for(&use, 1, 0, COUNTS(UINT64_C(1) << 40));
    assert_in_range(use.history.summary.weight, 1, FAIR_RUNS - 1);
    use_for(&use, 14, 0, COUNTS(UINT64_C(1) << 40));
    assert_true(use.history.summary.settled);
    history_clear(&use.history);
}

static void a_long_history_stays_small_and_loses_nothing(void **state)
{
    (void)state;
    struct use use = new_use();
    use_for(&use, 400, 3, COUNTS(7));
    use.day -= 1000; /* the clock is set back */
    use_for(&use, 1, 3, COUNTS(7));
    assert_int_equal(use.history.periods.len, HISTORY_MAX_PERIODS);
    assert_int_equal(use.history.summary.days, 400);
    assert_int_equal(use.history.summary.dated_runs, 401 * 3);
    uint64_t total = 0;
    vec_each (period, &use.history.periods)
        total += edges_total(&period->counts);
    assert_int_equal(total, 401 * 7);
    history_clear(&use.history);
}

static void a_new_round_starts_from_the_halved_counts(void **state)
{
    (void)state;
    struct use use = new_use();
    use_for(&use, 20, 100, COUNTS(100));
    history_restart(&use.history, 1, FIRST_DAY);
    assert_false(use.history.summary.settled);
    use.totals[0] /= 2;
    use_for(&use, 1, 5, COUNTS(10));
    assert_int_equal(use.history.summary.earlier_days, 20);
    assert_int_equal(use.history.summary.days, 1);
    assert_int_equal(use.history.summary.weight, 5);
    assert_int_equal(edges_total(&use.history.periods.at[0].counts), 10);
    history_clear(&use.history);
}

static void the_file_holds_all_and_shows_any_damage(void **state)
{
    (void)state;
    struct use use = new_use();
    struct history copy;
    struct buf file = {0}, again = {0};
    prof_error err;
    use_for(&use, 3, 10, COUNTS(1, 0, UINT64_C(1) << 50));
    use_for(&use, 2, 10, COUNTS(0, 9, 0, 4));
    history_encode(&use.history, &file);
    assert_true(history_decode(file.data, file.len, &copy, &err));
    history_encode(&copy, &again);
    assert_int_equal(again.len, file.len);
    assert_memory_equal(again.data, file.data, file.len);
    assert_int_equal(copy.periods.at[4].counts.at[1].key, 4);
    history_clear(&copy);
    for (size_t i = 0; i < file.len; i++) {
        assert_false(history_decode(file.data, i, &copy, &err));
        history_clear(&copy);
        file.data[i] ^= 4;
        assert_false(history_decode(file.data, file.len, &copy, &err));
        file.data[i] ^= 4;
        history_clear(&copy);
    }
    file.data[8] = 2;
    assert_false(history_decode(file.data, file.len, &copy, &err));
    assert_non_null(strstr(err.message, "newer"));
    buf_free(&file);
    buf_free(&again);
    history_clear(&use.history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cover_forgives_proportions_but_not_new_code),
        cmocka_unit_test(steady_use_settles_on_the_fourteenth_day),
        cmocka_unit_test(each_half_needs_its_runs),
        cmocka_unit_test(new_work_unsettles_until_the_older_half_has_it),
        cmocka_unit_test(two_looks_a_day_apart_are_no_halves),
        cmocka_unit_test(a_service_settles_without_runs_but_not_in_a_day),
        cmocka_unit_test(a_long_history_stays_small_and_loses_nothing),
        cmocka_unit_test(a_new_round_starts_from_the_halved_counts),
        cmocka_unit_test(the_file_holds_all_and_shows_any_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
