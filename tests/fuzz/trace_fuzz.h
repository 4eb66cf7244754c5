/* What the fuzzers of the trace readers share. */
#ifndef FUZZ_TRACE_FUZZ_H
#define FUZZ_TRACE_FUZZ_H

#include "trace/read.h"
#include "trace/sections.h"
#include "trace/summary.h"

/* Whatever a reader accepts must become a tree with no negative self time. */
static void check_tree(const struct attributed *parsed)
{
    for (size_t i = 0; i < parsed->trace.spans.len; i++) {
        const struct trace_span *span = &parsed->trace.spans.at[i];
        const struct trace_span *parent =
            span->parent == TRACE_NO_SPAN ? span : &parsed->trace.spans.at[span->parent];
        if (parsed->facts.at[i].self < 0 || span->start < parent->start || span->end > parent->end)
            abort();
    }
}

static void check_table(const struct section_sink *sink, const struct table *table)
{
    (void)sink;
    if (table->cells.len != table->depths.len * table_width(table))
        abort();
}

static void summarise(const struct attributed *parsed)
{
    struct trace_summary summary = {0};
    for (enum totals_kind kind = 0; kind < TOTALS_KINDS; kind++) {
        summary.totals[kind].width = tally_width(kind);
        tally_trace(&summary, kind, parsed, 0);
    }
    if (layout_add(&summary.layout, 0, &parsed->trace))
        layout_finish(&summary.layout);
    for (const struct report_section *section = trace_sections; section->key; section++)
        section_write(&summary, section, (struct section_limits){2, 1, 20},
                      &(struct section_sink){.write = check_table});
    trace_summary_free(&summary);
}

/* The `head` keeps the fuzzer within one format. */
static int fuzz_trace(const char *head, const uint8_t *data, size_t size)
{
    struct buf input = {0};
    buf_add_str(&input, head);
    buf_add(&input, data, size);
    struct attributed parsed = {0};
    prof_error err;
    if (trace_parse(&parsed.trace, buf_str(&input), input.len, &err) &&
        trace_attribute(&parsed, "label", &err)) {
        check_tree(&parsed);
        summarise(&parsed);
    }
    attributed_free(&parsed);
    buf_free(&input);
    return 0;
}

#endif
