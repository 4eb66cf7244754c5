/* One trace: spans of time on threads, whatever tool and format they came from. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "base/buf.h"
#include "base/keys.h"

enum { NS_PER_US = 1000, NS_PER_MS = 1000000, TRACE_MAX_SPANS = 50000000 };
/* The bounds of a start (126 years, for clocks that count from 1970) and a duration (115 days). */
#define TRACE_MAX_START INT64_C(4000000000000000000)
#define TRACE_MAX_DURATION INT64_C(10000000000000000)
#define TRACE_NO_SPAN UINT32_MAX

/* The number of a text in its trace; equal texts have equal numbers, and 0 is "". */
typedef uint32_t trace_str;

/* An attribute: text, or a number if `is_number`. */
struct trace_arg {
    trace_str key, text;
    bool is_number;
    double number;
};

/* Times are nanoseconds from the trace's epoch. */
struct trace_span {
    int64_t start, duration;
    int64_t end;    /* before start + duration if the span was cut to fit among the others */
    uint64_t alloc; /* bytes, those of the spans inside it included; 0 if unknown */
    trace_str name, detail;
    uint32_t thread; /* an index in `threads` */
    uint32_t first_arg, arg_count;
    uint32_t parent; /* set by trace_nest */
};

struct trace_thread {
    int64_t pid, tid;
};

/* Zeroed is empty. Failure (no memory, or too many spans) is sticky. */
struct trace {
    int64_t epoch_us; /* since 1970; 0 if unknown */
    bool is_merged;   /* it came from trace merge */
    VEC(struct trace_span) spans;
    VEC(struct trace_arg) args;
    VEC(struct trace_thread) threads;
    struct keys thread_keys, text_keys;
    VEC(size_t) text_starts;
    struct buf texts;
    bool failed;
};

/* Empties the trace, and keeps its memory for the next one. */
void trace_clear(struct trace *trace);
void trace_free(struct trace *trace);
/* False, with the cause, if the trace has failed. */
bool trace_check(const struct trace *trace, prof_error *err);

trace_str trace_intern_len(struct trace *trace, const char *text, size_t len);
trace_str trace_intern(struct trace *trace, const char *text);
/* The number of a text, or 0 if the trace does not hold it. */
trace_str trace_find(const struct trace *trace, const char *text);
/* Valid until the next text is added. */
const char *trace_text(const struct trace *trace, trace_str text);
/* The same in every trace. */
static inline uint64_t trace_text_hash(const struct trace *trace, trace_str text)
{
    return text ? trace->text_keys.hashes.at[text - 1] : 0;
}

/* The index of a thread, which is added if it is new. */
uint32_t trace_thread(struct trace *trace, int64_t pid, int64_t tid);

/* The new span, valid until the next one is added; NULL on failure. */
struct trace_span *trace_add(struct trace *trace, uint32_t thread, trace_str name, int64_t start,
                             int64_t duration);
/* These accept a NULL span. They replace an attribute with the same key. */
void trace_set_arg(struct trace *trace, struct trace_span *span, struct trace_arg arg);
void trace_set_text(struct trace *trace, struct trace_span *span, const char *key,
                    const char *text);
void trace_set_number(struct trace *trace, struct trace_span *span, const char *key, double number);
/* NULL if the span has no such attribute. */
const struct trace_arg *trace_arg(const struct trace *trace, const struct trace_span *span,
                                  trace_str key);

/*
 * Sorts the spans by thread and start, each before those inside it, and sets their parents. Where
 * two overlap only in part, the `end` of one is cut; its `duration` stays as it was recorded.
 */
void trace_nest(struct trace *trace);
/* The longest span, which is the last of equals; the trace must have one. */
struct trace_span *trace_outer_span(const struct trace *trace);

/*
 * Copies the spans of `from`, moved by `shift` nanoseconds. Those of its main thread (the one with
 * its longest span) go on `thread`; other threads keep their IDs.
 */
void trace_import(struct trace *trace, const struct trace *from, int64_t shift, uint32_t thread);

#endif
