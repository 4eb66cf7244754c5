/* What changed in compile time between two builds. */
#ifndef TRACE_DIFF_H
#define TRACE_DIFF_H

#include "trace/summary.h"

/* Of the wall time of all the build's jobs: 0.1 is 10% slower. */
double trace_diff_growth(const struct trace_summary *before, const struct trace_summary *after);
/* Shows the `top` rows of each table that lost most time. */
bool trace_diff_text(const struct trace_summary *before, const struct trace_summary *after,
                     size_t top, FILE *out, prof_error *err);
/* Lists every row that changed. */
bool trace_diff_json(const struct trace_summary *before, const struct trace_summary *after,
                     FILE *out, prof_error *err);

#endif
