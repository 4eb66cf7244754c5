/* Placing many traces on one clock, in as many lanes as ran at once. */
#ifndef TRACE_LAYOUT_H
#define TRACE_LAYOUT_H

#include "base/hash.h"
#include "trace/trace.h"

struct layout_interval {
    int64_t start, end;
    uint32_t input, thread;
};

struct layout_input {
    bool has_spans, has_clock;
    int64_t epoch, start, end;
    int64_t shift; /* from its own times to the build's */
};

/* Zeroed is empty. Times are nanoseconds. */
struct trace_layout {
    VEC(struct layout_input) inputs;
    VEC(struct layout_interval) tracks; /* from the first to the last span of each thread */
    VEC(struct layout_interval) busy;   /* each outermost span */

    /* From layout_finish: */
    int64_t epoch_us; /* of the build's time 0; 0 if no trace has a clock */
    int64_t start, end;
    size_t unclocked; /* traces with no clock, which follow the others end to end */
    uint32_t lane_count;
    struct map lanes;
    VEC(int64_t) time_at; /* how long exactly N threads were busy */
};

/* The trace must be nested. These return false when memory is short. */
bool layout_add(struct trace_layout *layout, size_t input, const struct trace *trace);
bool layout_finish(struct trace_layout *layout);
/* False for a thread that layout_add did not see. */
bool layout_lane(const struct trace_layout *layout, size_t input, uint32_t thread, uint32_t *lane);
void layout_free(struct trace_layout *layout);

#endif
