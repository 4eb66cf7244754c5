/* How each compiler and tool is made to tell more. These run the command and add what it told. */
#ifndef TRACE_RECORD_TOOLS_H
#define TRACE_RECORD_TOOLS_H

#include "trace/record/recording.h"

/* Adds flags for lld to a compiler driver's link, if that is its linker. */
void trace_driver_link(struct recording *rec, const struct trace_call *call);

/* These also add the span of the call. */
bool record_lld(struct recording *rec, const struct proc *proc, prof_error *err);
bool record_opt_or_llc(struct recording *rec, const struct proc *proc, prof_error *err);
bool record_ghc(struct recording *rec, const struct proc *proc, prof_error *err);
bool record_julia(struct recording *rec, const struct proc *proc, prof_error *err);

#endif
