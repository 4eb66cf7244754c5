/* Passing a tool's output on as it arrives, without the lines that tracing added to it. */
#ifndef TRACE_RECORD_OUTPUT_H
#define TRACE_RECORD_OUTPUT_H

#include "trace/record/traced_call.h"

/* Whether a compiler that had our standard error to itself would use colour. */
bool output_wants_colour(void);

/* Appends all of GCC's standard error but the tables of -ftime-report. */
void output_strip_time_reports(const struct buf *errors, struct buf *out);

/* Zeroed at the start of GHC's output. */
struct ghc_timings {
    struct buf lines;      /* those with figures */
    unsigned banner_lines; /* how many more an unfinished banner may take */
};

/* Whether this line, which ends in a newline, is due to -ddump-timings. */
bool output_take_ghc_line(struct ghc_timings *timings, const char *line, size_t len);
/* traced_run for GHC, with such lines taken out of standard output and standard error. */
bool output_run_ghc(struct traced_call *traced, struct ghc_timings *timings);

#endif
