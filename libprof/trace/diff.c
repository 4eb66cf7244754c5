#include "trace/diff.h"

#include <math.h>

#include "trace/sections.h"

struct change {
    double before_us, after_us; /* NAN where a build has no such row */
    double lost_us;
    uint64_t key;
    const struct totals *totals; /* one that has the name */
    uint32_t row;
};

typedef VEC(struct change) change_list;

double trace_diff_growth(const struct trace_summary *before, const struct trace_summary *after)
{
    if (before->busy == after->busy)
        return 0;
    return before->busy ? ((double)after->busy - (double)before->busy) / (double)before->busy
                        : INFINITY;
}

static double time_us(const struct report_section *section, const struct totals *totals,
                      uint64_t key)
{
    const uint32_t row = keys_find(&totals->keys, key);
    return row == NO_ROW ? NAN
                         : (double)totals_row(totals, row)->figures[section->order] / NS_PER_US;
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return a->lost_us != b->lost_us ? ORDER(b->lost_us, a->lost_us) : ORDER(a->key, b->key);
}

/* Every row of `after`, and those that only `before` has; the most time lost first. */
static bool find_changes(const struct report_section *section, const struct totals *before,
                         const struct totals *after, change_list *changes)
{
    const struct totals *const builds[] = {after, before};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        for (uint32_t row = 0; row < totals_len(builds[i]); row++) {
            const uint64_t key = builds[i]->keys.hashes.at[row];
            const double was = time_us(section, before, key), is = time_us(section, after, key);
            const struct change change = {was, is, fmax(is, 0) - fmax(was, 0), key, builds[i], row};
            if (section_lists(section, totals_row(builds[i], row)) && change.lost_us != 0 &&
                (builds[i] == after || isnan(is)) && !vec_add(changes, change))
                return false;
        }
    }
    vec_sort(changes, compare_changes);
    return true;
}

/* With a limit on its rows, the table is for people and lists only what became slower. */
static struct table change_table(const struct report_section *section,
                                 const struct trace_summary *before,
                                 const struct trace_summary *after, struct section_limits limits)
{
    static const struct table_column columns[] = {
        {"Before", TABLE_MICROSECONDS, "before_us"},
        {"After", TABLE_MICROSECONDS, "after_us"},
        {"Slower by", TABLE_MICROSECONDS, "change_us"},
        {"Growth", TABLE_SHARE, "growth"},
        {"Name", TABLE_TEXT, "name"},
        {0},
    };
    change_list changes = {0};
    struct table table = {.columns = columns};
    table.failed = !find_changes(section, &before->totals[section->totals],
                                 &after->totals[section->totals], &changes);
    vec_each (change, &changes) {
        if (table.depths.len == limits.rows || (limits.rows != SIZE_MAX && change->lost_us < 0))
            break;
        table_row(&table, 0);
        table_number(&table, change->before_us);
        table_number(&table, change->after_us);
        table_number(&table, round(change->lost_us * NS_PER_US) / NS_PER_US);
        table_number(&table, change->before_us > 0 ? change->lost_us / change->before_us : NAN);
        section_add_name(&table, change->totals, change->row, limits.name_len);
    }
    vec_free(&changes);
    return table;
}

bool trace_diff_text(const struct trace_summary *before, const struct trace_summary *after,
                     size_t top, FILE *out, prof_error *err)
{
    fprintf(out, "Jobs ran for %s of wall time before, %s after: %+.1f%%.\n",
            table_format(TABLE_MICROSECONDS, (double)before->busy / NS_PER_US).s,
            table_format(TABLE_MICROSECONDS, (double)after->busy / NS_PER_US).s,
            100 * trace_diff_growth(before, after));
    const struct section_limits limits = {.rows = top, .name_len = SECTION_TEXT_NAME_LEN};
    bool ok = true;
    for (const struct report_section *section = trace_sections; ok && section->key; section++) {
        struct table table = change_table(section, before, after, limits);
        if (table.depths.len) {
            fprintf(out, "\n%s\n", section->title);
            table_write(&table, out);
        }
        ok = !table.failed;
        table_free(&table);
    }
    return ok || fail_memory(err);
}

bool trace_diff_json(const struct trace_summary *before, const struct trace_summary *after,
                     FILE *out, prof_error *err)
{
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_double(&json, "before_us", (double)before->busy / NS_PER_US);
    json_double(&json, "after_us", (double)after->busy / NS_PER_US);
    json_double(&json, "growth", trace_diff_growth(before, after));
    bool ok = true;
    for (const struct report_section *section = trace_sections; ok && section->key; section++) {
        struct table table = change_table(section, before, after, SECTION_NO_LIMITS);
        ok = table_write_json(&table, &json, section->key);
        table_free(&table);
    }
    json_end_object(&json);
    return ok || fail_memory(err);
}
