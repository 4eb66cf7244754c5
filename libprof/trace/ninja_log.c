/* .ninja_log: a line of start, end (milliseconds), mtime, output and command hash for each output.
 */
#include "base/hash.h"
#include "base/strv.h"
#include "trace/formats.h"

enum { OLDEST_VERSION = 4, NEWEST_VERSION = 7 };
/* From this version on, mtime is when the command started, and no longer when it wrote. */
enum { FIRST_VERSION_WITH_START_TIME = 6 };
/* Older logs count mtime in seconds, which is too coarse to align anything. */
#define LEAST_NANOSECOND_MTIME UINT64_C(1000000000000000000)

enum field { START, END, MTIME, OUTPUT, COMMAND, FIELD_COUNT };

struct ninja_reader {
    struct trace *trace;
    struct stream *in;
    uint64_t version;
    uint64_t last[MTIME + 1];
    trace_str last_command;
    struct keys outputs; /* of the current build */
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

/* An output may be older than its step but not newer, so the latest estimate is the best. */
static void estimate_epoch(struct ninja_reader *reader, const uint64_t *numbers)
{
    if (numbers[MTIME] < LEAST_NANOSECOND_MTIME || numbers[MTIME] > TRACE_MAX_START)
        return;
    const uint64_t ms = numbers[reader->version < FIRST_VERSION_WITH_START_TIME ? END : START];
    const int64_t epoch_us = (int64_t)(numbers[MTIME] - ms * NS_PER_MS) / NS_PER_US;
    if (epoch_us > reader->trace->epoch_us)
        reader->trace->epoch_us = epoch_us;
}

static void read_step(struct ninja_reader *reader, char *line)
{
    struct trace *trace = reader->trace;
    char *fields[FIELD_COUNT];
    uint64_t numbers[MTIME + 1];
    if (!split_line(line, fields, numbers)) {
        stream_fail(reader->in, "a line of the ninja log is not a build step");
        return;
    }
    /* Steps are logged as they end, so an earlier end, or an output again, is of a later build. */
    const uint64_t output = hash_str(fields[OUTPUT]);
    if (numbers[END] < reader->last[END] || keys_find(&reader->outputs, output) != KEYS_NONE) {
        trace_clear(trace);
        keys_clear(&reader->outputs);
    }
    trace->failed |= keys_add(&reader->outputs, output) == KEYS_NONE;
    const trace_str command = trace_intern(trace, fields[COMMAND]);
    const bool is_further_output = trace->spans.len && command == reader->last_command &&
                                   numbers[START] == reader->last[START] &&
                                   numbers[END] == reader->last[END];
    memcpy(reader->last, numbers, sizeof numbers);
    reader->last_command = command;
    if (is_further_output)
        return;
    estimate_epoch(reader, numbers);
    const bool is_object = str_ends(fields[OUTPUT], ".o") || str_ends(fields[OUTPUT], ".obj");
    struct trace_span *span = trace_add(trace, trace_thread(trace, 0, (int64_t)trace->spans.len),
                                        trace_intern(trace, is_object ? "Compile" : "Build step"),
                                        (int64_t)numbers[START] * NS_PER_MS,
                                        (int64_t)(numbers[END] - numbers[START]) * NS_PER_MS);
    trace_set_text(trace, span, "file", fields[OUTPUT]);
}

void ninja_read_log(struct trace *trace, struct stream *in)
{
    struct ninja_reader reader = {.trace = trace, .in = in};
    in->recognised = true;
    char *line = stream_line(in);
    reader.version = line ? strtoull(line + strlen(NINJA_LOG_MAGIC), NULL, 10) : 0;
    if (reader.version < OLDEST_VERSION || reader.version > NEWEST_VERSION)
        stream_fail(in, "only ninja logs of versions %d to %d can be read", OLDEST_VERSION,
                    NEWEST_VERSION);
    while (!in->failed && !trace->failed && (line = stream_line(in)))
        if (line[strspn(line, " \t")] && *line != '#')
            read_step(&reader, line);
    keys_free(&reader.outputs);
}
