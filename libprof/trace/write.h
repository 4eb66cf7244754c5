/* Writing Chrome Trace Event JSON. */
#ifndef TRACE_WRITE_H
#define TRACE_WRITE_H

#include <stdio.h>

#include "base/path.h"
#include "trace/trace.h"

/* The version of what profctl adds to the format, stored as "profctlTrace". */
enum { TRACE_FORMAT_VERSION = 1 };

/* Replaces the file in one step; compressed if its name ends in .gz. */
bool trace_write(const struct trace *trace, const char *path, prof_error *err);

/* The same, a span at a time. */
struct trace_writer {
    FILE *out;
    struct path path;
    struct path temp; /* "" when writing to a device or a pipe, which a rename would replace */
    bool is_merged, has_events;
};

bool trace_writer_open(struct trace_writer *writer, const char *path, int64_t epoch_us,
                       bool is_merged, prof_error *err);
void trace_writer_name_thread(struct trace_writer *writer, struct trace_thread thread,
                              const char *name);
/* The span is moved by `shift` nanoseconds. */
void trace_writer_add(struct trace_writer *writer, const struct trace *trace,
                      const struct trace_span *span, struct trace_thread thread, int64_t shift);
/* Unless `keep`, the file stays as it was and the result is false. */
bool trace_writer_close(struct trace_writer *writer, bool keep, prof_error *err);

#endif
