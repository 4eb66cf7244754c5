/* GHC's eventlog, for the messages that the compiler logs as each phase starts and finishes. */
#include "base/hash.h"
#include "base/strv.h"
#include "trace/formats.h"

enum {
    EVENT_BLOCK = 18,
    EVENT_MESSAGE = 19,
    EVENT_PROCESS_ID = 32,
    EVENT_WALL_CLOCK = 43,
    EVENT_MARKER = 58,
    EVENT_END = 0xffff,
    VARIABLE_SIZE = 0xffff,
    MAX_WORKERS = 1024,
};

struct mark {
    int64_t time;
    size_t order;
    struct ghc_label label;
    uint16_t capability;
    bool starts;
    uint32_t worker; /* these two are set when it opens */
    trace_str worker_module;
};

/* The log does not say which thread did what, so each module in progress gets a worker. */
struct worker {
    trace_str module;
    uint32_t open;
};

struct eventlog_reader {
    struct trace *trace;
    struct stream *in;
    struct map sizes; /* of each type of event */
    uint16_t capability;
    int64_t pid;
    bool has_messages;
    VEC(struct mark) marks;
    VEC(struct mark) open;
    VEC(struct worker) workers;
    struct map last_worker; /* by capability */
};

/* Valid until the next read; NULL if the log ends first. */
static const char *take(struct stream *in, size_t len)
{
    if (!stream_need(in, len)) {
        stream_fail(in, "the eventlog is cut short");
        return NULL;
    }
    in->at += len;
    return in->at - len;
}

static uint64_t big_endian(const char *bytes, size_t len)
{
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < len; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

static uint64_t take_number(struct stream *in, size_t len)
{
    return big_endian(take(in, len), len);
}

static bool take_tag(struct stream *in, const char *tag, size_t len)
{
    return stream_need(in, len) && scan_take_bytes(in, tag, len);
}

static bool read_header(struct eventlog_reader *reader)
{
    struct stream *in = reader->in;
    bool ok = take_tag(in, GHC_EVENTLOG_MAGIC, strlen(GHC_EVENTLOG_MAGIC));
    while (ok && take_tag(in, "etb", 4)) {
        const uint64_t type = take_number(in, 2);
        if (!map_set(&reader->sizes, type, take_number(in, 2)))
            return stream_fail_memory(in);
        take(in, take_number(in, 4)); /* its description */
        take(in, take_number(in, 4)); /* room for extensions */
        ok = take_tag(in, "ete", 4);
    }
    return (ok && take_tag(in, "hetehdredatb", 12)) ||
           stream_fail(in, "the eventlog's header is damaged");
}

static void add_mark(struct eventlog_reader *reader, uint64_t type, int64_t time, const char *text,
                     size_t len)
{
    static const char started[] = "GHC:started: ", finished[] = "GHC:finished: ";
    const bool starts = len >= strlen(started) && memcmp(text, started, strlen(started)) == 0;
    const size_t prefix = strlen(starts ? started : finished);
    if (!starts && (len < prefix || memcmp(text, finished, prefix) != 0))
        return;
    /* Messages repeat the markers and add finer phases. */
    if (type == EVENT_MARKER && reader->has_messages)
        return;
    if (type == EVENT_MESSAGE && !reader->has_messages) {
        reader->has_messages = true;
        reader->marks.len = 0;
    }
    const struct mark mark = {
        .time = time,
        .order = reader->marks.len,
        .label =
            ghc_split_label(reader->trace, text + prefix, strnlen(text + prefix, len - prefix)),
        .capability = reader->capability,
        .starts = starts,
    };
    if (reader->marks.len >= TRACE_MAX_SPANS)
        stream_fail(reader->in, "more than the limit of %d phase messages", TRACE_MAX_SPANS);
    else if (!vec_add(&reader->marks, mark))
        stream_fail_memory(reader->in);
}

static void read_event(struct eventlog_reader *reader, uint64_t type)
{
    struct stream *in = reader->in;
    const uint64_t *size = map_get(&reader->sizes, type);
    const uint64_t time = take_number(in, 8);
    if (!size || time > TRACE_MAX_DURATION) {
        stream_fail(in, "the eventlog has an event of unknown type or impossible time");
        return;
    }
    const size_t len = *size == VARIABLE_SIZE ? take_number(in, 2) : *size;
    const char *payload = take(in, len);
    if (!payload)
        return;
    if (type == EVENT_BLOCK && len >= 14) {
        reader->capability = (uint16_t)big_endian(payload + 12, 2);
    } else if (type == EVENT_PROCESS_ID && len >= 8) {
        reader->pid = (int64_t)big_endian(payload + 4, 4);
    } else if (type == EVENT_WALL_CLOCK && len >= 16) {
        const uint64_t ns = big_endian(payload + 4, 8) * 1000000000 + big_endian(payload + 12, 4);
        reader->trace->epoch_us =
            ns - time <= TRACE_MAX_START ? (int64_t)(ns - time) / NS_PER_US : 0;
    } else if (type == EVENT_MESSAGE || type == EVENT_MARKER) {
        add_mark(reader, type, (int64_t)time, payload, len);
    }
}

static int compare_marks(const void *first, const void *second)
{
    const struct mark *a = first, *b = second;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->order, b->order);
}

static uint32_t last_worker(const struct eventlog_reader *reader, const struct mark *mark)
{
    const uint64_t *worker = map_get(&reader->last_worker, mark->capability);
    return worker ? (uint32_t)*worker : 0;
}

/* The module's own worker; else the first that is idle, which may be a new one. */
static uint32_t choose_worker(const struct eventlog_reader *reader, const struct mark *mark)
{
    if (!mark->label.module)
        return last_worker(reader, mark);
    size_t idle = reader->workers.len;
    for (size_t i = reader->workers.len; i-- > 0;) {
        if (reader->workers.at[i].module == mark->label.module)
            return (uint32_t)i;
        if (!reader->workers.at[i].open)
            idle = i;
    }
    return (uint32_t)idle;
}

static void start_phase(struct eventlog_reader *reader, struct mark mark)
{
    mark.worker = choose_worker(reader, &mark);
    if (mark.worker < reader->workers.len)
        mark.worker_module = reader->workers.at[mark.worker].module;
    if (reader->open.len == TRACE_MAX_OPEN || mark.worker == MAX_WORKERS) {
        stream_fail(reader->in, "more than the limit of %d open phases or %d modules at once",
                    TRACE_MAX_OPEN, MAX_WORKERS);
    } else if ((mark.worker == reader->workers.len && !vec_push(&reader->workers)) ||
               !vec_add(&reader->open, mark) ||
               !map_set(&reader->last_worker, mark.capability, mark.worker)) {
        stream_fail_memory(reader->in);
    } else {
        reader->workers.at[mark.worker].open++;
        if (mark.label.module)
            reader->workers.at[mark.worker].module = mark.label.module;
    }
}

/* The latest open phase with this label, if possible one that started on the same capability. */
static struct mark *find_start(struct eventlog_reader *reader, const struct mark *finish)
{
    struct mark *found = NULL;
    for (size_t i = reader->open.len; i-- > 0;) {
        struct mark *start = &reader->open.at[i];
        if (start->label.phase != finish->label.phase ||
            start->label.module != finish->label.module)
            continue;
        if (start->capability == finish->capability)
            return start;
        found = found ? found : start;
    }
    return found;
}

/* The assembler, opt and llc have no module in their label, and work on their worker's last one. */
static bool is_module_tool(const char *phase)
{
    return str_matches(phase, "systool:as systool:opt systool:llc systool:clang systool:cc");
}

static void finish_phase(struct eventlog_reader *reader, struct mark *start,
                         const struct mark *finish)
{
    struct trace *trace = reader->trace;
    if (!start->label.module && is_module_tool(trace_text(trace, start->label.phase)))
        start->label.module = start->worker_module;
    ghc_add_phase(trace, trace_thread(trace, reader->pid, reader->pid + start->worker),
                  start->label, start->time, finish->time - start->time);
    reader->workers.at[start->worker].open--;
    trace->failed |= !map_set(&reader->last_worker, finish->capability, start->worker);
    const size_t after = --reader->open.len - (size_t)(start - reader->open.at);
    memmove(start, start + 1, after * sizeof *start);
}

static void pair_marks(struct eventlog_reader *reader)
{
    /* Each capability writes blocks of its own, so the file is not in order of time. */
    vec_sort(&reader->marks, compare_marks);
    vec_each (mark, &reader->marks) {
        if (reader->in->failed)
            return;
        struct mark *start = mark->starts ? NULL : find_start(reader, mark);
        if (mark->starts)
            start_phase(reader, *mark);
        else if (start)
            finish_phase(reader, start, mark);
    }
    /* A compile error leaves its phase unfinished. */
    while (reader->open.len && !reader->in->failed)
        finish_phase(reader, &reader->open.at[reader->open.len - 1],
                     &reader->marks.at[reader->marks.len - 1]);
}

void ghc_read_eventlog(struct trace *trace, struct stream *in)
{
    struct eventlog_reader reader = {.trace = trace, .in = in};
    in->recognised = true;
    read_header(&reader);
    for (uint64_t type; (type = take_number(in, 2)) != EVENT_END && !in->failed;)
        read_event(&reader, type);
    if (!reader.marks.len)
        stream_fail(in, "the eventlog has no compiler phases; GHC logs them with -ddump-timings");
    pair_marks(&reader);
    map_free(&reader.sizes);
    map_free(&reader.last_worker);
    vec_free(&reader.marks);
    vec_free(&reader.open);
    vec_free(&reader.workers);
}
