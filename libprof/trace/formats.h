/*
 * The reader of each format, for read.c. Each sets `in->recognised` once it is sure that the input
 * is its own, and reports damage through stream_fail.
 */
#ifndef TRACE_FORMATS_H
#define TRACE_FORMATS_H

#include "trace/scan.h"
#include "trace/trace.h"

/* Of spans that have begun and not yet ended. */
enum { TRACE_MAX_OPEN = 10000 };

/* An array of Chrome events. A bare one, which is the whole file, may lack its end. */
void chrome_read_events(struct trace *trace, struct stream *in, bool is_bare);
/* The "runs" array of a SARIF file. */
void gcc_read_sarif_runs(struct trace *trace, struct stream *in);
/* These are given input that starts with their magic. */
#define GHC_EVENTLOG_MAGIC "hdrbhetb"
#define NINJA_LOG_MAGIC "# ninja log v"
void ghc_read_eventlog(struct trace *trace, struct stream *in);
void ninja_read_log(struct trace *trace, struct stream *in);

/*
 * These take one line of a build's output, with the rest of its table, and ignore any other line.
 * Neither format has a clock, so spans follow each other from `*now`.
 */
void gcc_read_report(struct trace *trace, struct stream *in, const char *line, int64_t *now);
void ghc_read_timing(struct trace *trace, struct stream *in, char *line, int64_t *now);

/* "Float out(FOS {...}) [Lib]" is a phase, its settings and a module. */
struct ghc_label {
    trace_str phase, settings, module;
};
struct ghc_label ghc_split_label(struct trace *trace, const char *text, size_t len);
struct trace_span *ghc_add_phase(struct trace *trace, uint32_t thread, struct ghc_label label,
                                 int64_t start, int64_t duration);

/* Fails the input if a span's times are out of range. */
static inline bool format_check_times(struct stream *in, int64_t start, int64_t duration)
{
    if (start < -TRACE_MAX_DURATION || start > TRACE_MAX_START)
        return stream_fail(in, "a time is missing or out of range");
    return (duration >= 0 && duration <= TRACE_MAX_DURATION) ||
           stream_fail(in, "a duration is negative or out of range");
}

/* A quantity read as a double, as a whole number; -1 if it is negative, too large or no number. */
static inline int64_t format_whole(double value)
{
    return value >= 0 && value < 9e18 ? (int64_t)(value + 0.5) : -1;
}

#endif
