/* GCC's -ftime-report, as a text table or inside SARIF. It holds totals, and no timeline. */
#include <stdio.h>

#include "base/strv.h"
#include "trace/formats.h"

/* One table while it is read. */
struct time_report {
    struct trace *trace;
    struct stream *in;
    int64_t start, phases_end;
    size_t root; /* the index of the TOTAL row's span */
    trace_str file;
};

/*
 * The "phase" rows add up to the total, so they follow each other inside it. Every other timer
 * overlaps them: it keeps its duration, and takes no room.
 */
static void add_row(struct time_report *report, const char *name, double seconds, double bytes)
{
    struct trace *trace = report->trace;
    const int64_t duration = format_whole(seconds * 1e9), alloc = format_whole(bytes);
    const bool is_total = str_eq(name, "TOTAL"), is_phase = str_starts(name, "phase ");
    const int64_t start = is_phase ? report->phases_end : report->start;
    if (!format_check_times(report->in, start, duration))
        return;
    const trace_str shown =
        trace_intern(trace, is_total ? "ExecuteCompiler" : name + (*name == '|'));
    struct trace_span *span = trace_add(trace, trace_thread(trace, 0, 0), shown, start, duration);
    if (!span)
        return;
    span->alloc = alloc > 0 ? (uint64_t)alloc : 0;
    if (is_phase) {
        report->phases_end = span->end;
    } else if (is_total) {
        /* Rounding can make the phases longer than the total. */
        if (span->end < report->phases_end)
            span->duration = (span->end = report->phases_end) - start;
        report->start = report->phases_end = span->end;
        report->root = trace->spans.len - 1;
    } else {
        span->end = span->start;
    }
}

/* A number with an optional unit, as in "1576k" or "1576 kB". */
static double take_figure(char **at)
{
    static const char units[] = "kMG";
    double value = strtod(*at, at);
    *at += strspn(*at, " \t");
    const char *unit = **at ? strchr(units, **at) : NULL;
    if (unit) {
        value *= (double)(1 << 10 * (unit - units + 1));
        *at += (*at)[1] == 'B' ? 2 : 1;
    }
    return value;
}

/* " NAME : [usr sys] wall GGC", each figure with a share in brackets. Gives the row's name. */
static const char *read_row(struct time_report *report, char *line)
{
    char *colon = strrchr(line, ':');
    if (!colon)
        return "";
    double figures[4];
    size_t count = 0;
    for (char *at = colon + 1; *(at += strspn(at, " \t"));) {
        if (*at == '(' && strchr(at, ')'))
            at = strchr(at, ')') + 1;
        else if (scan_is_digit(*at) && count < COUNT_OF(figures))
            figures[count++] = take_figure(&at);
        else
            return "";
    }
    while (colon > line && (colon[-1] == ' ' || colon[-1] == '\t'))
        colon--;
    *colon = '\0';
    const char *name = line + strspn(line, " \t");
    /* -ftime-report-details repeats timers below others, after "`-". */
    if (count < 2 || *name == '`')
        return "";
    add_row(report, name, figures[count - 2], figures[count - 1]);
    return name;
}

void gcc_read_report(struct trace *trace, struct stream *in, const char *line, int64_t *now)
{
    if (!str_starts(line + strspn(line, " \t"), "Time variable") || !strstr(line, "GGC"))
        return;
    in->recognised = true;
    struct time_report report = {trace, in, .start = *now, .phases_end = *now};
    char *row;
    while ((row = stream_line(in)) && !str_eq(read_row(&report, row), "TOTAL"))
        ;
    if (!row)
        stream_fail(in, "the time report has no TOTAL row");
    *now = report.start;
}

static void read_elapsed(struct stream *in, double figures[2])
{
    scan_each_member (in) {
        const int figure = scan_key_or_skip(in, "wall ggc_mem");
        if (figure >= 0)
            figures[figure] = scan_number_value(scan_number(in));
    }
}

static void read_timevar(struct time_report *report)
{
    struct stream *in = report->in;
    char name[256] = "";
    double figures[2] = {0};
    in->recognised = true;
    scan_each_member (in) {
        const int member = scan_key_or_skip(in, "name elapsed");
        if (member == 0) {
            const struct scan_text text = scan_string(in);
            snprintf(name, sizeof name, "%.*s", (int)text.len, text.at);
        } else if (member == 1) {
            read_elapsed(in, figures);
        }
    }
    add_row(report, name, figures[0], figures[1]);
}

/* Follows `path` through objects and any arrays on the way, and calls `read` at its end. */
static void descend(struct time_report *report, const char *const *path,
                    void (*read)(struct time_report *))
{
    struct stream *in = report->in;
    const bool is_array = scan_peek(in) == '[';
    if (is_array && !scan_first(in, '[', ']'))
        return;
    do {
        if (!*path) {
            read(report);
            continue;
        }
        scan_each_member (in)
            if (scan_key_or_skip(in, *path) == 0)
                descend(report, path + 1, read);
    } while (is_array && scan_next(in, ']'));
}

/* The first artifact is the source that was compiled. */
static void read_uri(struct time_report *report)
{
    const struct scan_text uri = scan_string(report->in);
    if (!report->file)
        report->file = trace_intern_len(report->trace, uri.at, uri.len);
}

static void read_run(struct time_report *report)
{
    static const char *const to_timevars[] = {"properties", "gcc/timeReport", "timevars", NULL};
    static const char *const to_uri[] = {"location", "uri", NULL};
    report->file = 0;
    report->root = SIZE_MAX;
    scan_each_member (report->in) {
        const int member = scan_key_or_skip(report->in, "invocations artifacts");
        if (member == 0)
            descend(report, to_timevars, read_timevar);
        else if (member == 1)
            descend(report, to_uri, read_uri);
    }
    if (report->root != SIZE_MAX)
        report->trace->spans.at[report->root].detail = report->file;
}

void gcc_read_sarif_runs(struct trace *trace, struct stream *in)
{
    struct time_report report = {.trace = trace, .in = in};
    scan_each_element (in)
        read_run(&report);
}
