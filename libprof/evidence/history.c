#include "evidence/history.h"

#include <math.h>
#include <string.h>

#include "profile/scale.h"

enum {
    /* A service may make one run in months, so much work stands in for many runs, up to a limit
     * that one day alone cannot make a fair profile. */
    COUNTS_A_RUN = 100000000,
    MAX_WEIGHT_BY_COUNTS = 40,
    /* One kind of job agrees with itself, so each half must span days. */
    SETTLED_DAYS_A_HALF = 4,
};

struct history history_new(uint32_t epoch, uint64_t first_day)
{
    return (struct history){
        .summary = {.epoch = epoch, .first_day = first_day, .reach = NAN, .cover = NAN}};
}

static void clear_periods(struct history *history)
{
    vec_each (period, &history->periods)
        vec_free(&period->counts);
    vec_free(&history->periods);
}

void history_clear(struct history *history)
{
    clear_periods(history);
    vec_free(&history->seen);
}

static uint64_t weight_of(const struct period *period)
{
    uint64_t by_counts = edges_total(&period->counts) / COUNTS_A_RUN;
    if (by_counts > MAX_WEIGHT_BY_COUNTS)
        by_counts = MAX_WEIGHT_BY_COUNTS;
    return period->runs > by_counts ? period->runs : by_counts;
}

/* Adds a period to the one that ends it, or that holds a sum. */
static bool absorb(struct period *into, const struct period *from)
{
    into->day = from->day > into->day ? from->day : into->day;
    into->runs = saturating_add(into->runs, from->runs);
    into->weight = saturating_add(into->weight, from->weight);
    return edges_add(&into->counts, &from->counts);
}

/* The days from the start of the round to the end of a period. */
static uint64_t days_until(const struct history *history, size_t index)
{
    return history->periods.at[index].day - history->summary.first_day + 1;
}

static bool join_shortest_pair(struct history *history)
{
    size_t first = 0;
    uint64_t shortest = days_until(history, 1);
    for (size_t i = 1; i + 1 < history->periods.len; i++) {
        const uint64_t days = days_until(history, i + 1) - days_until(history, i - 1);
        if (days < shortest) {
            shortest = days;
            first = i;
        }
    }
    struct period *pair = &history->periods.at[first];
    const bool ok = absorb(&pair[0], &pair[1]);
    vec_free(&pair[1].counts);
    memmove(&pair[1], &pair[2], (--history->periods.len - first - 1) * sizeof *pair);
    return ok;
}

/* A clock that has been set back adds to the last period. */
static bool add_period(struct history *history, const struct period *news)
{
    struct period *last =
        history->periods.len ? &history->periods.at[history->periods.len - 1] : NULL;
    if (!last || last->day < news->day)
        last = vec_push(&history->periods);
    if (!last || !absorb(last, news))
        return false;
    const uint64_t weight = weight_of(last);
    last->weight = weight > last->weight ? weight : last->weight;
    return history->periods.len <= HISTORY_MAX_PERIODS || join_shortest_pair(history);
}

/* How many periods make the older half: those that end nearest to the middle day. */
static size_t older_half(const struct history *history)
{
    const double middle = (double)days_until(history, history->periods.len - 1) / 2;
    size_t len = 1;
    while (len + 1 < history->periods.len &&
           fabs((double)days_until(history, len) - middle) <
               fabs((double)days_until(history, len - 1) - middle))
        len++;
    return len;
}

static bool apply_rule(struct history *history)
{
    struct history_summary *summary = &history->summary;
    const size_t split = older_half(history);
    struct period older = {0}, newer = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < history->periods.len; i++)
        ok = absorb(i < split ? &older : &newer, &history->periods.at[i]);
    const uint64_t older_days = days_until(history, split - 1);
    summary->days = days_until(history, history->periods.len - 1);
    summary->dated_runs = saturating_add(older.runs, newer.runs);
    summary->weight = saturating_add(older.weight, newer.weight);
    summary->cover = newer.counts.len ? edges_cover(&older.counts, &newer.counts) : NAN;
    summary->settled = summary->days >= SETTLED_DAYS && older_days >= SETTLED_DAYS_A_HALF &&
                       summary->days - older_days >= SETTLED_DAYS_A_HALF &&
                       older.weight >= SETTLED_RUNS_A_HALF && newer.weight >= SETTLED_RUNS_A_HALF &&
                       summary->cover >= SETTLED_COVER;
    vec_free(&older.counts);
    vec_free(&newer.counts);
    return ok;
}

bool history_note(struct history *history, uint64_t day, uint64_t runs, edge_counts *counts)
{
    struct history_summary *summary = &history->summary;
    struct period news = {.day = day > summary->first_day ? day : summary->first_day,
                          .runs = runs > summary->runs ? runs - summary->runs : 0};
    bool ok = edges_gained(&history->seen, counts, &news.counts);
    vec_free(&history->seen);
    history->seen = *counts;
    *counts = (edge_counts){0};
    summary->runs = runs;
    if (ok && news.counts.len)
        ok = add_period(history, &news);
    vec_free(&news.counts);
    return ok && (!history->periods.len || apply_rule(history));
}

void history_restart(struct history *history, uint32_t epoch, uint64_t first_day)
{
    const struct history_summary before = history->summary;
    const double factor = epoch > before.epoch ? exp2(-(double)(epoch - before.epoch)) : 1;
    vec_each (edge, &history->seen)
        edge->count = count_scale(edge->count, factor);
    clear_periods(history);
    const uint64_t next_day = before.first_day + before.days;
    history->summary = history_new(epoch, first_day > next_day ? first_day : next_day).summary;
    history->summary.sequence = before.sequence;
    history->summary.runs = before.runs;
    history->summary.reach = before.reach;
    history->summary.earlier_days = before.earlier_days + before.days;
}
