/* A build's summary, written for people and for programs. */
#ifndef TRACE_REPORT_H
#define TRACE_REPORT_H

#include "trace/summary.h"

/* Shows the `top` slowest rows of each table. */
bool trace_report_text(const struct trace_summary *summary, size_t top, FILE *out, prof_error *err);
/* These list every row. */
bool trace_report_json(const struct trace_summary *summary, FILE *out, prof_error *err);
bool trace_report_csv(const struct trace_summary *summary, FILE *out, prof_error *err);
/* The summary must have been read with a timeline. */
bool trace_report_html(const struct trace_summary *summary, const char *title, const char *path,
                       prof_error *err);

#endif
