/* Sorting what GHC and its tools did by module. */
#ifndef TRACE_RECORD_GHC_H
#define TRACE_RECORD_GHC_H

#include "trace/record/recording.h"

/* For an opt or llc that GHC started: tells the call's span which module `input` holds. */
void ghc_name_module(struct recording *rec, struct trace_span *span, const char *input,
                     const char *output);

/*
 * Adds GHC's phases and the traces of the tools that it ran, each inside a span for its module,
 * on as many threads as there were modules in progress.
 */
void ghc_add_modules(struct recording *rec, const struct trace *phases);

#endif
