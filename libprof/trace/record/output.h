/* Passing a tool's output on as it arrives, without the lines that tracing added to it. */
#ifndef TRACE_RECORD_OUTPUT_H
#define TRACE_RECORD_OUTPUT_H

#include "trace/record/recording.h"

/* Whether a compiler that had our standard error to itself would use colour. */
bool output_wants_colour(void);

/* `line` ends in a newline. True takes it out of the output. */
typedef bool line_taker(void *context, const char *line, size_t len);

/* recording_run, with every line of standard output and standard error shown to `take` first. */
bool output_run_filtered(struct recording *rec, const struct proc *proc, size_t flags_at,
                         line_taker *take, void *context, prof_error *err);

#endif
