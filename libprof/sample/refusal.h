/* Why the kernel refused to sample, in terms of what the user can change. */
#ifndef SAMPLE_REFUSAL_H
#define SAMPLE_REFUSAL_H

#include "base/error.h"

struct refusal {
    int cause;      /* errno of perf_event_open */
    bool of_target; /* we may sample ourselves, but not the target */
    long frequency;
    /* The kernel's side, which refusal_read_settings fills in. */
    long paranoid, max_frequency;
    bool privileged, filtered;
};

void refusal_read_settings(struct refusal *refusal);
/* Returns false. */
bool refusal_explain(const struct refusal *refusal, prof_error *err);

#endif
