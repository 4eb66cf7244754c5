/* What each span of a trace is, and which of the user's files, modules and functions it is for. */
#ifndef TRACE_ATTRIBUTE_H
#define TRACE_ATTRIBUTE_H

#include "trace/trace.h"

enum span_role {
    ROLE_OTHER,
    ROLE_UNIT, /* a whole compile or link */
    ROLE_HEADER,
    ROLE_TEMPLATE,
    ROLE_PARSED_FUNCTION,
    ROLE_FUNCTION,
    ROLE_INFERENCE,         /* of a Julia method instance */
    ROLE_LIBRARY_INFERENCE, /* of one of Julia's own, which counts towards the one that caused it */
    ROLE_PASS,              /* its detail names a pass */
    ROLE_TIMER,             /* a total with no place in time */
};

enum span_side { SIDE_NEITHER, SIDE_FRONTEND, SIDE_BACKEND };

/* The names are the span's own, or else those of the span around it. */
struct span_facts {
    int64_t self;
    uint64_t alloc; /* its own figure, or else the sum of its children's */
    trace_str file, module, function;
    uint32_t includer; /* the nearest header around it, or TRACE_NO_SPAN */
    uint32_t after;    /* the first span that is not inside it */
    uint8_t role, side;
    bool function_is_parsed; /* `function` is from a ROLE_PARSED_FUNCTION */
};

/* A nested trace, with the facts of each span. Zeroed is empty. */
struct attributed {
    struct trace trace;
    VEC(struct span_facts) facts;
    struct buf roles; /* by name */
};

/* Nests the trace and finds the facts. `label` stands for a source that the trace does not name. */
bool trace_attribute(struct attributed *attributed, const char *label, prof_error *err);
void attributed_free(struct attributed *attributed);

#endif
