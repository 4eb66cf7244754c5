/* Chrome Trace Event arrays: complete events (X) and pairs (B and E, b and e) become spans. */
#include <math.h>

#include "base/hash.h"
#include "trace/formats.h"

enum { MAX_ARGS = 64 }; /* kept for one event */
#define NO_TIME INT64_MIN
#define TOTAL "Total "
enum { IGNORED = '-' }; /* as a phase */

struct event {
    char phase;
    bool has_members;
    bool is_total; /* one of the sums that Clang appends, which are no spans */
    int64_t pid, tid, id, start, duration, full_duration;
    uint64_t alloc;
    trace_str name, detail;
    uint32_t first_arg, arg_count;
};

struct chrome_reader {
    struct trace *trace;
    struct stream *in;
    VEC(struct event) open;
    int64_t latest;
    uint32_t thread; /* of the last span */
};

/* A value of any other type is skipped, and gives an empty text. */
static inline struct scan_text read_string(struct stream *in)
{
    if (scan_peek(in) == '"')
        return scan_string(in);
    scan_skip(in);
    return (struct scan_text){"", 0};
}

static inline trace_str read_text(struct chrome_reader *reader)
{
    const struct scan_text text = read_string(reader->in);
    return trace_intern_len(reader->trace, text.at, text.len);
}

/* Some tools put the number in quotes. */
static int64_t read_unusual_time(struct stream *in)
{
    if (scan_at_number(in))
        return scan_number_scaled(scan_number(in), 3);
    const struct scan_text text = read_string(in);
    char *end;
    const double value = strtod(text.at, &end);
    return text.len && end == text.at + text.len && value >= 0 ? format_whole(value * NS_PER_US)
                                                               : NO_TIME;
}

/* Microseconds, as nanoseconds. */
static inline int64_t read_time(struct stream *in)
{
    int64_t us;
    return scan_take_plain_number(in, &us) ? us * NS_PER_US : read_unusual_time(in);
}

/* A name is given a number. */
static int64_t read_unusual_id(struct stream *in)
{
    if (scan_at_number(in))
        return scan_number_scaled(scan_number(in), 0);
    const struct scan_text name = read_string(in);
    return name.len ? (int64_t)(hash_bytes(name.at, name.len) >> 33) : 0;
}

__attribute__((always_inline)) static inline int64_t read_id(struct stream *in)
{
    int64_t id;
    return scan_take_plain_number(in, &id) ? id : read_unusual_id(in);
}

/* Keeps text and numbers; true counts as 1. */
static void read_other_arg(struct chrome_reader *reader, struct event *event, trace_str key)
{
    struct trace_arg arg = {.key = key, .is_number = true, .number = NAN};
    if (scan_at_number(reader->in)) {
        arg.number = scan_number_value(scan_number(reader->in));
    } else if (*reader->in->at == '"') {
        arg = (struct trace_arg){.key = key, .text = read_text(reader)};
    } else {
        if (*reader->in->at == 't')
            arg.number = 1;
        scan_skip(reader->in);
    }
    if (!key || !isfinite(arg.number) || event->arg_count == MAX_ARGS)
        return;
    struct trace *trace = reader->trace;
    if (trace->args.len < UINT32_MAX && vec_add_quickly(&trace->args, arg))
        event->arg_count++;
    else
        trace->failed = true;
}

static void read_arg(struct chrome_reader *reader, struct event *event)
{
    struct stream *in = reader->in;
    const struct scan_text key = scan_string(in);
    if (scan_text_is(key, "detail")) {
        scan_colon(in);
        event->detail = read_text(reader);
    } else if (scan_text_is(key, "alloc")) {
        scan_colon(in);
        const int64_t bytes = scan_at_number(in) ? read_id(in) : (scan_skip(in), 0);
        event->alloc = bytes > 0 ? (uint64_t)bytes : 0;
    } else if (scan_text_is(key, "full_us")) {
        scan_colon(in);
        event->full_duration = read_time(in);
    } else {
        event->is_total |= scan_text_is(key, "avg ms");
        const trace_str name = trace_intern_len(reader->trace, key.at, key.len);
        scan_colon(in);
        read_other_arg(reader, event, name);
    }
}

static inline void read_args(struct chrome_reader *reader, struct event *event)
{
    scan_each_member (reader->in) {
        if (scan_take_key(reader->in, "detail"))
            event->detail = read_text(reader);
        else
            read_arg(reader, event);
    }
}

static inline char read_phase(struct stream *in)
{
    const char *at = in->at;
    if (at[0] == '"' && at[1] >= 'A' && at[1] != '\\' && at[2] == '"') {
        in->at += 3;
        return at[1];
    }
    const struct scan_text text = read_string(in);
    return (char)(text.len == 1 ? text.at[0] : 0);
}

/* A fifth of Clang's events are totals, which its order of keys lets us drop unread. */
static inline void read_name(struct chrome_reader *reader, struct event *event)
{
    if (event->start || event->phase != 'X' ||
        strncmp(reader->in->at, "\"" TOTAL, strlen("\"" TOTAL)) != 0) {
        event->name = read_text(reader);
        return;
    }
    event->phase = IGNORED;
    scan_string(reader->in);
}

enum event_member { PID, TID, TS, PH, DUR, NAME, ARGS, ID, CAT };

static inline int take_member_key(struct stream *in)
{
    return scan_take_key(in, "pid")    ? PID
           : scan_take_key(in, "tid")  ? TID
           : scan_take_key(in, "ts")   ? TS
           : scan_take_key(in, "ph")   ? PH
           : scan_take_key(in, "dur")  ? DUR
           : scan_take_key(in, "name") ? NAME
           : scan_take_key(in, "args") ? ARGS
           : scan_take_key(in, "id")   ? ID
           : scan_take_key(in, "cat")  ? CAT
                                       : scan_key(in, "pid tid ts ph dur name args id cat");
}

static inline void read_member(struct chrome_reader *reader, struct event *event)
{
    struct stream *in = reader->in;
    switch (take_member_key(in)) {
    case PID:
        event->pid = read_id(in);
        break;
    case TID:
        event->tid = read_id(in);
        break;
    case TS:
        event->start = read_time(in);
        break;
    case PH:
        event->phase = read_phase(in);
        break;
    case DUR:
        event->duration = read_time(in);
        break;
    case NAME:
        read_name(reader, event);
        break;
    case ARGS:
        if (event->phase == IGNORED)
            scan_skip(in);
        else
            read_args(reader, event);
        break;
    case ID:
        event->id = read_id(in);
        break;
    default:
        scan_skip(in);
    }
}

/* NULL if the event is left out. */
static inline struct trace_span *add_span(struct chrome_reader *reader, const struct event *event)
{
    struct trace *trace = reader->trace;
    if ((event->is_total || !event->start) &&
        strncmp(trace_text(trace, event->name), TOTAL, strlen(TOTAL)) == 0)
        return NULL;
    if (!format_check_times(reader->in, event->start, event->duration))
        return NULL;
    if (reader->thread >= trace->threads.len ||
        trace->threads.at[reader->thread].pid != event->pid ||
        trace->threads.at[reader->thread].tid != event->tid)
        reader->thread = trace_thread(trace, event->pid, event->tid);
    struct trace_span *span =
        trace_add(trace, reader->thread, event->name, event->start, event->duration);
    if (!span)
        return NULL;
    if (event->full_duration > span->duration && event->full_duration <= TRACE_MAX_DURATION)
        span->duration = event->full_duration;
    span->detail = event->detail;
    span->alloc = event->alloc;
    span->first_arg = event->first_arg;
    span->arg_count = event->arg_count;
    if (span->end > reader->latest)
        reader->latest = span->end;
    return span;
}

static bool is_ended_by(const struct event *begin, const struct event *end, bool by_name)
{
    if (begin->pid != end->pid || (by_name && end->name && begin->name != end->name))
        return false;
    if (end->phase == 'E')
        return begin->phase == 'B' && begin->tid == end->tid;
    /* An asynchronous span may end on another thread, but Clang gives them all one ID. */
    return begin->phase == 'b' && begin->id == end->id && (end->id || begin->tid == end->tid);
}

static struct event *find_begin(struct chrome_reader *reader, const struct event *end, bool by_name)
{
    for (size_t i = reader->open.len; i > 0; i--)
        if (is_ended_by(&reader->open.at[i - 1], end, by_name))
            return &reader->open.at[i - 1];
    return NULL;
}

/* An end without a beginning is ignored, as in a trace whose start was lost. */
static void end_pair(struct chrome_reader *reader, const struct event *end)
{
    struct event *begin = find_begin(reader, end, true);
    if (!begin && end->phase == 'E')
        begin = find_begin(reader, end, false);
    if (!begin || !format_check_times(reader->in, end->start, 0))
        return;
    begin->duration = end->start - begin->start;
    begin->detail = end->detail ? end->detail : begin->detail;
    begin->alloc = end->alloc ? end->alloc : begin->alloc;
    struct trace_span *span = add_span(reader, begin);
    for (uint32_t i = 0; i < end->arg_count; i++)
        trace_set_arg(reader->trace, span, reader->trace->args.at[end->first_arg + i]);
    const size_t after = --reader->open.len - (size_t)(begin - reader->open.at);
    memmove(begin, begin + 1, after * sizeof *begin);
}

static void begin_pair(struct chrome_reader *reader, const struct event *event)
{
    if (!format_check_times(reader->in, event->start, 0))
        return;
    if (reader->open.len == TRACE_MAX_OPEN)
        stream_fail(reader->in, "more than the limit of %d open spans", TRACE_MAX_OPEN);
    else if (!vec_add_quickly(&reader->open, *event))
        stream_fail_memory(reader->in);
    if (event->start > reader->latest)
        reader->latest = event->start;
}

/* False if this shows that the array holds something other than events. */
static bool read_event(struct chrome_reader *reader, bool *is_trace)
{
    struct event event = {.start = NO_TIME, .first_arg = (uint32_t)reader->trace->args.len};
    const bool is_object = scan_peek(reader->in) == '{';
    scan_each_member (reader->in) {
        event.has_members = true;
        read_member(reader, &event);
    }
    if (event.phase)
        *is_trace = reader->in->recognised = true;
    if (event.phase == 'i' && reader->trace->is_merged)
        event.phase = 'X'; /* how `trace merge` writes a span of no length */
    if (event.phase == 'B' || event.phase == 'b')
        begin_pair(reader, &event);
    else if (event.phase == 'E' || event.phase == 'e')
        end_pair(reader, &event);
    else if (event.phase != 'X' || !add_span(reader, &event))
        reader->trace->args.len = event.first_arg;
    return *is_trace || (is_object && !event.has_members);
}

static bool at_array_end(struct stream *in, bool is_bare)
{
    return scan_take(in, ']') || (is_bare && !stream_left(in));
}

void chrome_read_events(struct trace *trace, struct stream *in, bool is_bare)
{
    struct chrome_reader reader = {.trace = trace, .in = in, .latest = -TRACE_MAX_DURATION};
    bool is_trace = !is_bare;
    if (!scan_take(in, '['))
        scan_fail_expecting(in, "an array of events");
    while (!in->failed && !trace->failed && !at_array_end(in, is_bare) &&
           read_event(&reader, &is_trace)) {
        if (scan_take(in, ','))
            continue;
        if (!at_array_end(in, is_bare))
            scan_fail_expecting(in, "',' or ']'");
        break;
    }
    /* What never ended lasts as long as the trace. */
    while (reader.open.len) {
        struct event *event = &reader.open.at[--reader.open.len];
        event->duration = reader.latest - event->start;
        add_span(&reader, event);
    }
    vec_free(&reader.open);
}
