#include "trace/report.h"

#include <inttypes.h>
#include <math.h>

#include "report/escape.h"
#include "report/page.h"
#include "trace/sections.h"
#include "trace/timeline.h"

static const struct section_limits page_limits = {.rows = 500, .children = 10, .name_len = 600};

static double wall_us(const struct trace_summary *summary)
{
    return (double)(summary->layout.end - summary->layout.start) / NS_PER_US;
}

static double busy_us(const struct trace_summary *summary)
{
    return (double)summary->busy / NS_PER_US;
}

/* Over the time in which anything ran, so that a pause between two builds does not count. */
static double average_jobs(const struct trace_summary *summary)
{
    const double active_us = wall_us(summary) - (double)summary->layout.time_at.at[0] / NS_PER_US;
    return active_us > 0 ? busy_us(summary) / active_us : 0;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Sentences, between `separator`s. */
static void describe(const struct trace_summary *summary, const char *separator, struct buf *out)
{
    buf_printf(out,
               "Jobs ran for %s of wall time in all, within %s; from %zu trace%s with %" PRIu64
               " span%s.",
               table_format(TABLE_MICROSECONDS, busy_us(summary)).s,
               table_format(TABLE_MICROSECONDS, wall_us(summary)).s, summary->traces,
               plural(summary->traces), summary->spans, plural(summary->spans));
    buf_printf(out, "%sJobs at once: %.2f on average, %zu at most.", separator,
               average_jobs(summary), summary->layout.time_at.len - 1);
    const double cpu_share =
        summary->busy_with_cpu ? (double)summary->cpu / (double)summary->busy_with_cpu : 1;
    if (summary->cpu)
        buf_printf(out, "%sCPU time: %s.", separator,
                   table_format(TABLE_MICROSECONDS, (double)summary->cpu / NS_PER_US).s);
    if (cpu_share < 0.75)
        buf_printf(out,
                   " The jobs waited for %.0f%% of their time, as on a busy machine, and the times "
                   "below include that.",
                   100 * (1 - cpu_share));
    if (summary->damaged)
        buf_printf(out, "%sDamaged traces left out: %zu.", separator, summary->damaged);
    if (summary->layout.unclocked && summary->traces > 1)
        buf_printf(out, "%sTraces with no clock, laid end to end after the others: %zu.", separator,
                   summary->layout.unclocked);
    if (summary->is_approximate)
        buf_printf(out, "%sSome times are approximate: their compiler gives no exact ones.",
                   separator);
}

/* With `json`, each table is an array in it. */
static bool write_tables(const struct trace_summary *summary, struct section_limits limits,
                         struct section_sink sink, struct json *json)
{
    bool ok = true;
    for (const struct report_section *section = trace_sections; ok && section->key; section++) {
        sink.key = section->key;
        sink.title = section->title;
        if (json)
            json_array(json, sink.key);
        ok = section_write(summary, section, limits, &sink);
        if (json)
            json_end_array(json);
    }
    sink.key = "parallelism";
    sink.title = "Parallelism";
    struct table table = parallelism_table(summary);
    ok = ok && !table.failed;
    if (ok && json)
        table_write_json(&table, json, sink.key);
    else if (ok && table.depths.len)
        sink.write(&sink, &table);
    table_free(&table);
    return ok;
}

static void write_text_table(const struct section_sink *sink, const struct table *table)
{
    fprintf(sink->out, "\n%s\n", sink->title);
    table_write(table, sink->out);
}

bool trace_report_text(const struct trace_summary *summary, size_t top, FILE *out, prof_error *err)
{
    struct buf text = {0};
    describe(summary, "\n", &text);
    fprintf(out, "%s\n", buf_str(&text));
    const struct section_limits limits = {
        .rows = top, .children = top < 3 ? 1 : top / 3, .name_len = SECTION_TEXT_NAME_LEN};
    const bool ok =
        !text.failed &&
        write_tables(summary, limits, (struct section_sink){write_text_table, .out = out}, NULL);
    buf_free(&text);
    return ok || fail_memory(err);
}

static void write_json_rows(const struct section_sink *sink, const struct table *part)
{
    table_write_json_rows(part, sink->out);
}

bool trace_report_json(const struct trace_summary *summary, FILE *out, prof_error *err)
{
    struct json json = {.out = out};
    json_object(&json, NULL);
    json_u64(&json, "traces", summary->traces);
    json_u64(&json, "damaged", summary->damaged);
    json_u64(&json, "spans", summary->spans);
    json_double(&json, "wall_us", wall_us(summary));
    json_double(&json, "busy_us", busy_us(summary));
    json_double(&json, "cpu_us", summary->cpu ? (double)summary->cpu / NS_PER_US : NAN);
    json_double(&json, "average_jobs", average_jobs(summary));
    json_u64(&json, "peak_jobs", summary->layout.time_at.len - 1);
    json_bool(&json, "approximate", summary->is_approximate);
    const bool ok = write_tables(summary, SECTION_NO_LIMITS,
                                 (struct section_sink){write_json_rows, .out = &json}, &json);
    json_end_object(&json);
    return ok || fail_memory(err);
}

static const char *const csv_keys[] = {
    "calls",       "total_us",    "elapsed_us", "self_us", "share",      "average_us",
    "alloc_bytes", "frontend_us", "backend_us", "cpu_us",  "peak_bytes", "jobs",
};

static void write_csv_figure(FILE *out, const struct table *table, size_t row, const char *key)
{
    putc(',', out);
    for (size_t column = 0; column < table_width(table); column++)
        if (str_eq(table->columns[column].key, key) && !isnan(table_number_at(table, row, column)))
            fprintf(out, "%.15g", table_number_at(table, row, column));
}

static void write_csv_rows(const struct section_sink *sink, const struct table *table)
{
    FILE *out = sink->out;
    const size_t names = table_indented_column(table);
    const char *parent = "";
    for (size_t row = 0; row < table->depths.len; row++) {
        const char *name =
            table->columns[names].kind == TABLE_TEXT ? table_text_at(table, row, names) : "";
        fprintf(out, "%s,", sink->key);
        if (table->depths.at[row])
            escape_csv(out, parent);
        else
            parent = name;
        putc(',', out);
        escape_csv(out, name);
        for (size_t i = 0; i < COUNT_OF(csv_keys); i++)
            write_csv_figure(out, table, row, csv_keys[i]);
        putc('\n', out);
    }
}

bool trace_report_csv(const struct trace_summary *summary, FILE *out, prof_error *err)
{
    fputs("section,parent,name", out);
    for (size_t i = 0; i < COUNT_OF(csv_keys); i++)
        fprintf(out, ",%s", csv_keys[i]);
    putc('\n', out);
    return write_tables(summary, SECTION_NO_LIMITS,
                        (struct section_sink){write_csv_rows, .out = out}, NULL) ||
           fail_memory(err);
}

static void write_page_table(const struct section_sink *sink, const struct table *table)
{
    page_heading(sink->out, sink->title);
    page_table(sink->out, sink->key, table);
}

bool trace_report_html(const struct trace_summary *summary, const char *title, const char *path,
                       prof_error *err)
{
    struct page *page = page_begin(title, err);
    if (!page)
        return false;
    struct buf text = {0};
    describe(summary, " ", &text);
    page_text(page, "%s", buf_str(&text));
    bool ok = !text.failed;
    ok &= timeline_write(summary->timeline, &summary->layout, page);
    ok &= write_tables(summary, page_limits, (struct section_sink){write_page_table, .out = page},
                       NULL);
    buf_free(&text);
    return page_finish(page, path, err) && (ok || fail_memory(err));
}
