/* Telling what a compiler printed for tracing from what it would have printed anyway. */
#ifndef TRACE_RECORD_SIFT_H
#define TRACE_RECORD_SIFT_H

#include "base/buf.h"

/* Appends all of GCC's standard error but the tables of -ftime-report. */
void sift_time_reports(const struct buf *errors, struct buf *out);

/* Zeroed at the start of GHC's output. */
struct ghc_timings {
    struct buf lines;      /* those with figures */
    unsigned banner_lines; /* how many more an unfinished banner may take */
};

/* Whether this whole line is due to -ddump-timings. `context` is a struct ghc_timings. */
bool sift_ghc_line(void *context, const char *line, size_t len);

#endif
