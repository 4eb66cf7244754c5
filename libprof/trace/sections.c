#include "trace/sections.h"

#include <math.h>
#include <string.h>

#include "report/demangle.h"

/* A column's key says where its figures come from: see figure_of. */
// clang-format off
#define CALLS {"Calls", TABLE_COUNT, "calls"}
#define ELAPSED {"Elapsed", TABLE_MICROSECONDS, "elapsed_us"}
#define SELF {"Self", TABLE_MICROSECONDS, "self_us"}
#define SHARE {"Share", TABLE_SHARE, "share"}
#define AVERAGE {"Average", TABLE_MICROSECONDS, "average_us"}
#define ALLOC {"Allocated", TABLE_BYTES, "alloc_bytes"}
#define FRONTEND {"Front end", TABLE_MICROSECONDS, "frontend_us"}
#define BACKEND {"Back end", TABLE_MICROSECONDS, "backend_us"}
#define TOTAL {"Total", TABLE_MICROSECONDS, "total_us"}
#define NAME(title) {title, TABLE_TEXT, "name"}, {0}

static const struct table_column
    phase_columns[] = {CALLS, TOTAL, ELAPSED, SELF, SHARE, AVERAGE, ALLOC,
                       NAME("Phase")},
    file_columns[] = {TOTAL, SHARE, FRONTEND, BACKEND, {"CPU", TABLE_MICROSECONDS, "cpu_us"},
                      {"Peak", TABLE_BYTES, "peak_bytes"}, ALLOC, NAME("File")},
    module_columns[] = {TOTAL, SHARE, FRONTEND, BACKEND, ALLOC, NAME("Module")},
    function_columns[] = {CALLS, TOTAL, SELF, SHARE, AVERAGE, ALLOC, NAME("Function")},
    header_columns[] = {CALLS, TOTAL, SELF, SHARE, AVERAGE, ALLOC,
                        NAME("Header, and what includes it")},
    template_columns[] = {CALLS, TOTAL, SELF, SHARE, AVERAGE, NAME("Template")},
    pass_columns[] = {CALLS, TOTAL, SELF, SHARE, AVERAGE, ALLOC, NAME("Pass")};

const struct report_section trace_sections[] = {
    {"events", "Phases", TOTALS_PHASES, false, FIGURE_SELF, FIGURE_TOTAL, phase_columns},
    {"files", "Files", TOTALS_FILES, false, FIGURE_SELF, FIGURE_SELF, file_columns},
    {"modules", "Modules", TOTALS_MODULES, false, FIGURE_SELF, FIGURE_SELF, module_columns},
    {"functions", "Functions", TOTALS_FUNCTIONS, false, FIGURE_SELF, FIGURE_ELAPSED,
     function_columns},
    {"frontend_functions", "Functions in the front end", TOTALS_PARSED_FUNCTIONS, false,
     FIGURE_SELF, FIGURE_ELAPSED, function_columns},
    {"headers", "Headers", TOTALS_HEADERS, false, FIGURE_ELAPSED, FIGURE_ELAPSED, header_columns},
    {"templates", "Templates", TOTALS_FAMILIES, true, FIGURE_ELAPSED, FIGURE_ELAPSED,
     template_columns},
    {"template_families", "Template families", TOTALS_FAMILIES, false, FIGURE_ELAPSED,
     FIGURE_ELAPSED, template_columns},
    {"passes", "Passes", TOTALS_PASSES, false, FIGURE_SELF, FIGURE_ELAPSED, pass_columns},
    {0},
};
// clang-format on

static double microseconds(uint64_t ns)
{
    return (double)ns / NS_PER_US;
}

static double figure_of(const struct trace_summary *summary, const struct report_section *section,
                        const struct totals_row *row, const char *key)
{
    const uint64_t *figures = row->figures;
    /* For these, 0 means that the trace did not say. */
    static const struct {
        const char *key;
        enum figure figure;
        double unit;
    } optional[] = {
        {"alloc_bytes", FIGURE_ALLOC, 1},          {"peak_bytes", FIGURE_PEAK, 1},
        {"cpu_us", FIGURE_CPU, NS_PER_US},         {"frontend_us", FIGURE_FRONTEND, NS_PER_US},
        {"backend_us", FIGURE_BACKEND, NS_PER_US},
    };
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (str_eq(key, optional[i].key))
            return figures[optional[i].figure]
                       ? (double)figures[optional[i].figure] / optional[i].unit
                       : NAN;
    if (str_eq(key, "calls"))
        return row->calls;
    if (str_eq(key, "share"))
        return summary->busy ? (double)figures[section->order] / (double)summary->busy : 0;
    if (str_eq(key, "average_us"))
        return row->calls ? microseconds(figures[section->sum] / row->calls) : NAN;
    if (str_eq(key, "total_us"))
        return microseconds(figures[section->sum]);
    return microseconds(figures[str_eq(key, "self_us") ? FIGURE_SELF : FIGURE_ELAPSED]);
}

bool section_lists(const struct report_section *section, const struct totals_row *row)
{
    return (row->parent != NO_ROW) == section->lists_children;
}

void section_add_name(struct table *table, const struct totals *totals, uint32_t row,
                      size_t most_len)
{
    struct buf stored = {0}, demangled = {0}, shown = {0};
    const char *name = demangle(totals_name(totals, row, &stored), &demangled);
    const size_t len = strlen(name);
    if (len > most_len) {
        /* Both ends tell more than the middle of a path, a chain or a list of arguments. */
        size_t head = most_len / 2, tail = len - head;
        while (head && (name[head] & 0xc0) == 0x80)
            head--;
        while ((name[tail] & 0xc0) == 0x80)
            tail++;
        buf_printf(&shown, "%.*s...%s", (int)head, name, name + tail);
        name = buf_str(&shown);
    }
    table_text(table, name);
    table->failed |= stored.failed || shown.failed;
    buf_free(&stored);
    buf_free(&demangled);
    buf_free(&shown);
}

struct table_builder {
    const struct trace_summary *summary;
    const struct report_section *section;
    const struct totals *totals;
    struct section_limits limits;
    struct table table;
};

/* Equal times are ordered by key, so that the order does not depend on which thread came first. */
static int compare_rows(const void *first, const void *second, void *context)
{
    const struct table_builder *builder = context;
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    const uint64_t *a_figures = totals_row(builder->totals, a)->figures;
    const uint64_t *b_figures = totals_row(builder->totals, b)->figures;
    const enum figure order = builder->section->order;
    if (a_figures[order] != b_figures[order])
        return ORDER(b_figures[order], a_figures[order]);
    if (a_figures[FIGURE_ELAPSED] != b_figures[FIGURE_ELAPSED])
        return ORDER(b_figures[FIGURE_ELAPSED], a_figures[FIGURE_ELAPSED]);
    return ORDER(builder->totals->keys.hashes.at[a], builder->totals->keys.hashes.at[b]);
}

/* The slowest rows of those offered. It sorts only when it has twice as many as it needs. */
struct ranking {
    VEC(uint32_t) rows;
    bool is_full;
};

static void trim(struct table_builder *builder, struct ranking *ranking, size_t limit)
{
    if (ranking->rows.len)
        qsort_r(ranking->rows.at, ranking->rows.len, sizeof(uint32_t), compare_rows, builder);
    if (limit && ranking->rows.len >= limit)
        ranking->is_full = true;
    if (ranking->rows.len > limit)
        ranking->rows.len = limit;
}

static void offer(struct table_builder *builder, struct ranking *ranking, uint32_t row,
                  size_t limit)
{
    if (ranking->is_full && compare_rows(&row, &ranking->rows.at[limit - 1], builder) > 0)
        return;
    builder->table.failed |= !vec_add(&ranking->rows, row);
    if (ranking->rows.len / 2 >= limit)
        trim(builder, ranking, limit);
}

static void add_row(struct table_builder *builder, uint32_t row, unsigned depth)
{
    const struct totals_row *head = totals_row(builder->totals, row);
    table_row(&builder->table, depth);
    for (const struct table_column *column = builder->section->columns; column->title; column++) {
        if (column->kind == TABLE_TEXT)
            section_add_name(&builder->table, builder->totals, row, builder->limits.name_len);
        else
            table_number(&builder->table,
                         figure_of(builder->summary, builder->section, head, column->key));
    }
}

/* `children` has a ranking for each row of `top`. */
static void rank_children(struct table_builder *builder, const struct ranking *top,
                          struct ranking *children)
{
    struct map places = {0};
    for (size_t i = 0; i < top->rows.len; i++)
        builder->table.failed |= !map_set(&places, top->rows.at[i], i);
    for (uint32_t row = 0; row < totals_len(builder->totals); row++) {
        const uint64_t *place = map_get(&places, totals_row(builder->totals, row)->parent);
        if (place)
            offer(builder, &children[*place], row, builder->limits.children);
    }
    map_free(&places);
}

static void flush(struct table_builder *builder, const struct section_sink *sink)
{
    if (builder->table.failed || !builder->table.depths.len)
        return;
    sink->write(sink, &builder->table);
    table_free(&builder->table);
}

bool section_write(const struct trace_summary *summary, const struct report_section *section,
                   struct section_limits limits, const struct section_sink *sink)
{
    const struct totals *totals = &summary->totals[section->totals];
    struct table_builder builder = {
        summary, section, totals, limits, {.columns = section->columns}};
    struct ranking top = {0};
    for (uint32_t row = 0; row < totals_len(totals); row++)
        if (section_lists(section, totals_row(totals, row)))
            offer(&builder, &top, row, limits.rows);
    trim(&builder, &top, limits.rows);
    struct ranking *children = calloc(top.rows.len + 1, sizeof *children);
    builder.table.failed |= !children;
    if (children && !section->lists_children)
        rank_children(&builder, &top, children);
    for (size_t i = 0; children && i < top.rows.len; i++) {
        add_row(&builder, top.rows.at[i], 0);
        trim(&builder, &children[i], limits.children);
        vec_each (child, &children[i].rows)
            add_row(&builder, *child, 1);
        vec_free(&children[i].rows);
        if (limits.rows == SIZE_MAX)
            flush(&builder, sink);
    }
    flush(&builder, sink);
    table_free(&builder.table);
    free(children);
    vec_free(&top.rows);
    return !builder.table.failed;
}

struct table parallelism_table(const struct trace_summary *summary)
{
    static const struct table_column columns[] = {
        {"Jobs", TABLE_COUNT, "jobs"}, {"Time", TABLE_MICROSECONDS, "total_us"}, SHARE, {0}};
    const struct trace_layout *layout = &summary->layout;
    struct table table = {.columns = columns};
    for (size_t jobs = 0; jobs < layout->time_at.len; jobs++) {
        const int64_t time = layout->time_at.at[jobs];
        if (!time)
            continue;
        table_row(&table, 0);
        table_number(&table, (double)jobs);
        table_number(&table, microseconds((uint64_t)time));
        table_number(&table, (double)time / (double)(layout->end - layout->start));
    }
    return table;
}
