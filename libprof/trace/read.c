#include "trace/read.h"

#include "base/strv.h"
#include "trace/formats.h"
#include "trace/write.h"

/* How far the white space before the first JSON key is followed, when the name tells nothing. */
enum { SNIFFED_BYTES = 4096 };

static void read_epoch(struct trace *trace, struct stream *in)
{
    const int64_t epoch_us = scan_number_scaled(scan_number(in), 0);
    if (epoch_us < 0 || epoch_us > TRACE_MAX_START / NS_PER_US)
        stream_fail(in, "beginningOfTime is out of range");
    trace->epoch_us = epoch_us;
}

static void read_json_object(struct trace *trace, struct stream *in)
{
    enum { EVENTS, EPOCH, VERSION, MERGED, SARIF_RUNS };
    scan_each_member (in) {
        const int key = scan_key(in, "traceEvents beginningOfTime profctlTrace profctlMerged runs");
        in->recognised |= key == EVENTS || key == VERSION;
        trace->is_merged |= key == MERGED;
        if (key == EVENTS)
            chrome_read_events(trace, in, false);
        else if (key == EPOCH && scan_at_number(in))
            read_epoch(trace, in);
        else if (key == VERSION && scan_number_scaled(scan_number(in), 0) > TRACE_FORMAT_VERSION)
            stream_fail(in, "written by a newer profctl");
        else if (key == SARIF_RUNS)
            gcc_read_sarif_runs(trace, in);
        else if (key != VERSION)
            scan_skip(in);
    }
}

static void read_json(struct trace *trace, struct stream *in)
{
    if (scan_peek(in) == '[')
        chrome_read_events(trace, in, true);
    else
        read_json_object(trace, in);
    if (in->recognised && !trace->failed && (scan_peek(in) || stream_left(in)))
        stream_fail(in, "invalid JSON: more follows the trace");
}

/* A build's log may start with a bracket too: "[1/20] Building". */
static bool starts_like_json(const char *at)
{
    static const char space[] = " \t\r\n";
    at += strspn(at, space);
    if (*at != '{' && *at != '[')
        return false;
    return at[1 + strspn(at + 1, space)] == (*at == '{' ? '"' : '{');
}

static void read_log(struct trace *trace, struct stream *in)
{
    int64_t now = 0;
    for (char *line; !trace->failed && (line = stream_line(in));) {
        ghc_read_timing(trace, in, line, &now);
        if (!in->failed)
            gcc_read_report(trace, in, line, &now);
    }
}

static void read_any(struct trace *trace, struct stream *in, bool is_named_json)
{
    stream_need(in, SNIFFED_BYTES);
    if (str_starts(in->at, "\xef\xbb\xbf"))
        in->at += 3;
    if (str_starts(in->at, "\xff\xfe") || str_starts(in->at, "\xfe\xff")) {
        stream_fail(in, "the text is UTF-16; convert it to UTF-8");
    } else if (str_starts(in->at, GHC_EVENTLOG_MAGIC)) {
        ghc_read_eventlog(trace, in);
    } else if (str_starts(in->at, NINJA_LOG_MAGIC)) {
        ninja_read_log(trace, in);
    } else {
        if (is_named_json || starts_like_json(in->at))
            read_json(trace, in);
        /* GCC's JSON diagnostics are followed by its table as text. */
        if (!is_named_json && !in->recognised)
            read_log(trace, in);
    }
}

/* A file that is called JSON and is not may be all that is left of a trace, so that is damage. */
static bool read_stream(struct trace *trace, struct stream *in, bool is_named_json, prof_error *err)
{
    trace_clear(trace);
    if (!in->failed)
        read_any(trace, in, is_named_json);
    stream_close(in);
    if (!trace_check(trace, err))
        return false;
    if (in->failed && (in->recognised || is_named_json || in->error.code != PROF_ERROR_INVALID))
        return fail_as(err, in->error.code, "%s", in->error.message);
    return in->recognised ||
           fail_as(err, PROF_ERROR_NOT_FOUND, "not a trace in any known format%s%s",
                   in->failed ? ": " : "", in->error.message);
}

bool trace_read(struct trace *trace, const char *path, prof_error *err)
{
    struct stream in;
    stream_open(&in, path);
    const bool is_named_json = str_ends(path, ".json") || str_ends(path, ".json.gz");
    return read_stream(trace, &in, is_named_json, err) || fail_in(err, path);
}

bool trace_parse(struct trace *trace, const void *data, size_t len, prof_error *err)
{
    struct stream in;
    stream_over(&in, data, len);
    return read_stream(trace, &in, false, err);
}
