/* Turning a trace's spans into a tree. */
#ifndef TRACE_NEST_H
#define TRACE_NEST_H

#include "trace/trace.h"

/*
 * Sorts the spans by thread and start, each before those inside it, and sets their parents. Where
 * two overlap only in part, the `end` of one is cut; its `duration` stays as it was recorded.
 */
void trace_nest(struct trace *trace);

#endif
