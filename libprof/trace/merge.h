/* Many traces as one Chrome Trace Event file. */
#ifndef TRACE_MERGE_H
#define TRACE_MERGE_H

#include "trace/inputs.h"

struct merge_result {
    uint64_t spans, too_short;
    uint32_t lanes;
};

/* Leaves out the spans shorter than `shortest_us`. Reads every input twice, and holds none. */
bool trace_merge(struct trace_inputs *inputs, const char *path, double shortest_us,
                 struct merge_result *result, const struct warner *warner, prof_error *err);

#endif
