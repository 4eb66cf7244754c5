/* Which spans count towards which rows of a summary's ledgers. */
#ifndef TRACE_TALLY_H
#define TRACE_TALLY_H

#include "trace/summary.h"

size_t tally_width(enum summary_ledger kind);
/* `serial` is the number of spans that this ledger has seen. False when memory is short. */
bool tally_trace(struct trace_summary *summary, enum summary_ledger kind,
                 const struct attributed *attributed, uint32_t serial);
/* Appends a template's name with "<$>" for each list of arguments. */
void template_family(const char *name, struct buf *out);

#endif
