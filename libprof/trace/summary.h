/* The figures of a whole build, added up as its traces stream past. */
#ifndef TRACE_SUMMARY_H
#define TRACE_SUMMARY_H

#include "trace/inputs.h"
#include "trace/layout.h"
#include "trace/totals.h"

/* What the rows below a phase stand for. A span with no function or module takes the next one. */
enum trace_subject { SUBJECT_FUNCTION, SUBJECT_MODULE, SUBJECT_FILE };

enum totals_kind {
    TOTALS_PHASES, /* below each: its subjects */
    TOTALS_FILES,
    TOTALS_MODULES,
    TOTALS_FUNCTIONS, /* below each: the library code that it had inferred */
    TOTALS_PARSED_FUNCTIONS,
    TOTALS_HEADERS,  /* below each: its include chains */
    TOTALS_FAMILIES, /* below each: its templates */
    TOTALS_PASSES,
    TOTALS_KINDS,
};

struct timeline;

/* Set the first two members, and zero the rest. Times are nanoseconds. */
struct trace_summary {
    enum trace_subject subject;
    struct timeline *timeline; /* also given every trace, unless it is NULL */

    struct totals totals[TOTALS_KINDS];
    struct trace_layout layout;
    size_t traces, damaged;
    uint64_t spans;
    uint64_t busy;               /* the sum of all self times, which are wall times */
    uint64_t cpu, busy_with_cpu; /* of the calls that profctl recorded: CPU time, and wall time */
    bool is_approximate;
};

bool trace_summary_read(struct trace_summary *summary, struct trace_inputs *inputs,
                        const struct warner *warner, prof_error *err);
void trace_summary_free(struct trace_summary *summary);

/* From tally.c: how many figures a row of this kind has, and what adds a trace to such rows. */
size_t tally_width(enum totals_kind kind);
/* `serial` is the number of spans that were added before. False when memory is short. */
bool tally_trace(struct trace_summary *summary, enum totals_kind kind,
                 const struct attributed *attributed, uint32_t serial);
/* Appends a template's name with "<$>" for each list of arguments. */
void template_family(const char *name, struct buf *out);

#endif
