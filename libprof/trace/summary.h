/* The figures of a whole build, added up as its traces stream past. */
#ifndef TRACE_SUMMARY_H
#define TRACE_SUMMARY_H

#include "trace/inputs.h"
#include "trace/layout.h"
#include "trace/ledger.h"

/* What the rows below a phase stand for. A span with no function or module takes the next one. */
enum trace_subject { SUBJECT_FUNCTION, SUBJECT_MODULE, SUBJECT_FILE };

enum summary_ledger {
    LEDGER_PHASES, /* below each: its subjects */
    LEDGER_FILES,
    LEDGER_MODULES,
    LEDGER_FUNCTIONS, /* below each: the library code that it had inferred */
    LEDGER_PARSED_FUNCTIONS,
    LEDGER_HEADERS,  /* below each: its include chains */
    LEDGER_FAMILIES, /* below each: its templates */
    LEDGER_PASSES,
    LEDGER_COUNT,
};

struct timeline;

/* Set the first two members, and zero the rest. Times are nanoseconds. */
struct trace_summary {
    enum trace_subject subject;
    struct timeline *timeline; /* also given every trace, unless it is NULL */

    struct ledger ledgers[LEDGER_COUNT];
    struct layout layout;
    size_t traces, damaged;
    uint64_t spans;
    uint64_t busy; /* the sum of all self times */
    bool is_approximate;
};

bool trace_summary_read(struct trace_summary *summary, struct trace_inputs *inputs,
                        const struct warner *warner, prof_error *err);
void trace_summary_free(struct trace_summary *summary);

#endif
