/*
 * Reading one trace in any known format, plain or gzip: Chrome Trace Event JSON, GHC eventlogs and
 * timing dumps, GCC time reports (text and SARIF) and .ninja_log. The content tells which.
 */
#ifndef TRACE_READ_H
#define TRACE_READ_H

#include "trace/trace.h"

/* These empty the trace first. Input of no known format fails with PROF_ERROR_NOT_FOUND. */
bool trace_read(struct trace *trace, const char *path, prof_error *err);
bool trace_parse(struct trace *trace, const void *data, size_t len, prof_error *err);

/* Gives an eventlog's phases the allocations of the same phases in a timing dump of that run. */
void trace_join_ghc_timings(struct trace *eventlog, const struct trace *timings);

#endif
