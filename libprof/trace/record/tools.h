/* How each compiler and tool is made to tell more. These run the command and add what it told. */
#ifndef TRACE_RECORD_TOOLS_H
#define TRACE_RECORD_TOOLS_H

#include "trace/record/traced_call.h"

/* Adds flags for lld to a compiler driver's link, if that is its linker. */
void trace_driver_link(struct traced_call *traced, const struct trace_call *call);

/* These also add the span of the call. */
bool record_lld(struct traced_call *traced);
bool record_opt_or_llc(struct traced_call *traced);
bool record_ghc(struct traced_call *traced);
bool record_julia(struct traced_call *traced);

/* For an opt or llc that GHC started: tells the call's span which module `input` holds. */
void ghc_name_module(struct traced_call *traced, struct trace_span *span, const char *input,
                     const char *output);

/*
 * Adds GHC's phases and the traces of the tools that it ran, each inside a span for its module,
 * on as many threads as there were modules in progress.
 */
void ghc_add_modules(struct traced_call *traced, const struct trace *phases);

#endif
