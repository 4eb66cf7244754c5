/* The ways to show a summary. `packages` is NULL unless the user asked for them. */
#ifndef SAMPLE_REPORT_H
#define SAMPLE_REPORT_H

#include <stdio.h>

#include "base/path.h"
#include "sample/packages.h"

/* `limit` is the most rows of a list; SIZE_MAX also gives the whole call tree. */
bool sample_write_text(const struct summary *summary, const struct hot_packages *packages,
                       size_t limit, FILE *out, prof_error *err);
bool sample_write_html(const struct summary *summary, const struct hot_packages *packages,
                       const char *title, const char *path, prof_error *err);
void sample_write_json(const struct summary *summary, const struct hot_packages *packages,
                       FILE *out);
/* One line for each call path, as flame graph tools read them: "outer;inner COUNT". */
bool sample_write_folded(const struct summary *summary, FILE *out, prof_error *err);

void sample_warn_of_losses(const struct recording *recording, const struct warner *warner);

/* "SIGSEGV", or "signal 40". */
struct path signal_name(uint32_t number);

#endif
