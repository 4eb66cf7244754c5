/*
 * .ninja_log: a line of start, end (milliseconds), mtime, output and command hash for each output.
 * Ninja appends a line as each step ends, build after build. Now and then it rewrites the log with
 * only the latest line of each output, in no useful order.
 */
#include "base/hash.h"
#include "base/proc.h"
#include "base/strv.h"
#include "trace/formats.h"

enum { OLDEST_VERSION = 4, NEWEST_VERSION = 7 };
/* From this version on, mtime is when the command started, and no longer when it wrote. */
enum { FIRST_VERSION_WITH_START_TIME = 6 };
/* Older logs count mtime in seconds, which is too coarse to align anything. */
#define LEAST_NANOSECOND_MTIME UINT64_C(1000000000000000000)
/* A tick of the clock that dates files, at its coarsest. */
enum { SLACK_NS = 10 * NS_PER_MS };

enum field { START, END, MTIME, OUTPUT, COMMAND, FIELD_COUNT };

/* Times are nanoseconds. */
struct ninja_step {
    int64_t start, end; /* since its build began */
    int64_t mtime;      /* since 1970; 0 if it tells nothing */
    uint64_t command;
    trace_str output;
    bool dropped; /* as one of an earlier build */
};

struct ninja_log {
    struct trace *trace;
    struct stream *in;
    uint64_t version, now;
    VEC(struct ninja_step) steps;
    struct map latest; /* by output, its last step's index plus one */
    size_t tail;       /* from here on the steps end in order, and no output comes twice */
    size_t descents;   /* how many steps end earlier than the one before */
};

static bool split_line(char *line, char *fields[FIELD_COUNT], uint64_t numbers[MTIME + 1])
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = i < COMMAND ? strsep(&line, "\t") : line;
    return line && str_to_u64(fields[START], 10, &numbers[START]) &&
           str_to_u64(fields[END], 10, &numbers[END]) &&
           str_to_u64(fields[MTIME], 10, &numbers[MTIME]) && numbers[START] <= numbers[END] &&
           numbers[END] <= TRACE_MAX_DURATION / NS_PER_MS;
}

static bool read_step(struct ninja_log *log, char *line)
{
    char *fields[FIELD_COUNT];
    uint64_t numbers[MTIME + 1];
    if (!split_line(line, fields, numbers))
        return stream_fail(log->in, "a line of the ninja log is not a build step");
    if (log->steps.len == TRACE_MAX_SPANS)
        return stream_fail(log->in, "more than the limit of %d steps", TRACE_MAX_SPANS);
    const bool is_dated = numbers[MTIME] >= LEAST_NANOSECOND_MTIME && numbers[MTIME] <= log->now &&
                          numbers[MTIME] <= TRACE_MAX_START;
    const struct ninja_step step = {
        (int64_t)numbers[START] * NS_PER_MS, (int64_t)numbers[END] * NS_PER_MS,
        is_dated ? (int64_t)numbers[MTIME] : 0, hash_str(fields[COMMAND]),
        .output = trace_intern(log->trace, fields[OUTPUT])};
    const size_t index = log->steps.len;
    uint64_t *latest = map_put(&log->latest, hash_str(fields[OUTPUT]));
    if (!latest || !vec_add(&log->steps, step))
        return stream_fail_memory(log->in);
    const bool descends = index && step.end < log->steps.at[index - 1].end;
    log->descents += descends;
    if (descends || *latest > log->tail)
        log->tail = index;
    if (*latest)
        log->steps.at[*latest - 1].dropped = true;
    *latest = index + 1;
    return true;
}

/* When the step's build began, by its mtime. An output that kept an old mtime makes it too early.
 */
static int64_t build_start(const struct ninja_log *log, const struct ninja_step *step)
{
    const int64_t since = log->version < FIRST_VERSION_WITH_START_TIME ? step->end : step->start;
    return step->mtime ? step->mtime - since : 0;
}

/* 0 if no step is dated. */
static int64_t last_build_start(const struct ninja_log *log)
{
    int64_t last = 0;
    vec_each (step, &log->steps)
        if (!step->dropped && build_start(log, step) > last)
            last = build_start(log, step);
    return last;
}

/* Whether the last build has steps before the tail. */
static bool is_out_of_order(const struct ninja_log *log)
{
    const int64_t last = last_build_start(log);
    if (!last)
        return log->latest.len == log->steps.len && log->descents > 1 + log->steps.len / 8;
    for (size_t i = 0; i < log->tail; i++)
        if (!log->steps.at[i].dropped && build_start(log, &log->steps.at[i]) >= last - SLACK_NS)
            return true;
    return false;
}

/* A step dates its output while it runs, so its build began between these two times. */
static int64_t earliest_start(const struct ninja_step *step)
{
    return step->mtime - step->end;
}

static int64_t latest_start(const struct ninja_step *step)
{
    return step->mtime - step->start + SLACK_NS;
}

static int by_earliest_start(const void *a, const void *b)
{
    return ORDER(earliest_start(a), earliest_start(b));
}

static int by_time(const void *first, const void *second)
{
    const struct ninja_step *a = first, *b = second;
    if (a->end != b->end)
        return ORDER(a->end, b->end);
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->command != b->command ? ORDER(a->command, b->command) : ORDER(a->output, b->output);
}

/*
 * A step that is dated before the last build may just have kept an old mtime. It is dropped only
 * if another such step agrees with it on when their build began.
 */
static void drop_by_date(struct ninja_log *log)
{
    vec_filter(step, &log->steps, !step->dropped);
    vec_sort(&log->steps, by_earliest_start);
    const int64_t last = earliest_start(&log->steps.at[log->steps.len - 1]);
    struct ninja_step *witness =
        NULL; /* of the older steps so far, the one that reaches furthest */
    vec_each (step, &log->steps) {
        if (!step->mtime || latest_start(step) >= last)
            continue;
        if (witness && earliest_start(step) <= latest_start(witness))
            step->dropped = witness->dropped = true;
        if (!witness || latest_start(step) > latest_start(witness))
            witness = step;
    }
}

static void keep_last_build(struct ninja_log *log)
{
    if (is_out_of_order(log))
        drop_by_date(log);
    else
        for (size_t i = 0; i < log->tail; i++)
            log->steps.at[i].dropped = true;
    vec_filter(step, &log->steps, !step->dropped);
    vec_sort(&log->steps, by_time);
}

static void add_spans(const struct ninja_log *log)
{
    struct trace *trace = log->trace;
    trace->epoch_us = last_build_start(log) / NS_PER_US;
    vec_each (step, &log->steps) {
        const bool is_further_output = step > log->steps.at && step[-1].command == step->command &&
                                       step[-1].start == step->start && step[-1].end == step->end;
        if (is_further_output)
            continue;
        const bool is_object = str_matches(trace_text(trace, step->output), "*.o *.obj");
        struct trace_span *span =
            trace_add(trace, trace_thread(trace, 0, (int64_t)trace->spans.len),
                      trace_intern(trace, is_object ? "Compile" : "Build step"), step->start,
                      step->end - step->start);
        trace_set_arg(trace, span,
                      (struct trace_arg){trace_intern(trace, "file"), .text = step->output});
    }
}

void ninja_read_log(struct trace *trace, struct stream *in)
{
    /* A file from the future has a wrong date, but clocks of two machines differ a little. */
    struct ninja_log log = {trace, in, .now = (clock_now_us() + UINT64_C(3600000000)) * NS_PER_US};
    in->recognised = true;
    char *line = stream_line(in);
    log.version = line ? strtoull(line + strlen(NINJA_LOG_MAGIC), NULL, 10) : 0;
    if (log.version < OLDEST_VERSION || log.version > NEWEST_VERSION)
        stream_fail(in, "only ninja logs of versions %d to %d can be read", OLDEST_VERSION,
                    NEWEST_VERSION);
    while (!in->failed && !trace->failed && (line = stream_line(in)))
        if (line[strspn(line, " \t")] && *line != '#')
            read_step(&log, line);
    keep_last_build(&log);
    add_spans(&log);
    vec_free(&log.steps);
    map_free(&log.latest);
}
