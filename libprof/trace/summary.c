#include "trace/summary.h"

#include <inttypes.h>
#include <pthread.h>

#include "trace/tally.h"
#include "trace/timeline.h"

/* A lock for each ledger, so that threads can add to different ones at once. */
struct shared {
    struct trace_summary *summary;
    pthread_mutex_t lock, ledger_locks[LEDGER_COUNT];
    uint32_t spans_seen[LEDGER_COUNT];
};

static bool add_overall(struct trace_summary *summary, size_t input,
                        const struct attributed *attributed)
{
    const struct trace *trace = &attributed->trace;
    const trace_str approximate = trace_find(trace, "approximate");
    for (size_t i = 0; i < trace->spans.len; i = attributed->facts.at[i].after)
        summary->busy += (uint64_t)(trace->spans.at[i].end - trace->spans.at[i].start);
    vec_each (arg, &trace->args)
        summary->is_approximate |= arg->key == approximate;
    summary->spans += trace->spans.len;
    return layout_add(&summary->layout, input, trace) &&
           (!summary->timeline || timeline_add(summary->timeline, input, attributed));
}

static bool add_trace(void *context, size_t input, struct attributed *attributed, prof_error *err)
{
    struct shared *shared = context;
    struct trace_summary *summary = shared->summary;
    pthread_mutex_lock(&shared->lock);
    bool ok = add_overall(summary, input, attributed);
    const bool is_too_many = summary->spans > UINT32_MAX;
    pthread_mutex_unlock(&shared->lock);
    if (is_too_many)
        return fail_invalid(err, "the traces hold more than the limit of %" PRIu32 " spans",
                            UINT32_MAX);
    for (enum summary_ledger kind = 0; ok && kind < LEDGER_COUNT; kind++) {
        pthread_mutex_lock(&shared->ledger_locks[kind]);
        ok = tally_trace(summary, kind, attributed, shared->spans_seen[kind]);
        shared->spans_seen[kind] += (uint32_t)attributed->trace.spans.len;
        pthread_mutex_unlock(&shared->ledger_locks[kind]);
    }
    return ok || fail_memory(err);
}

bool trace_summary_read(struct trace_summary *summary, struct trace_inputs *inputs,
                        const struct warner *warner, prof_error *err)
{
    struct shared shared = {.summary = summary, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (enum summary_ledger kind = 0; kind < LEDGER_COUNT; kind++) {
        shared.ledger_locks[kind] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        summary->ledgers[kind].width = tally_width(kind);
    }
    if (!trace_inputs_read(inputs, add_trace, &shared, warner, err))
        return false;
    summary->traces = inputs->read;
    summary->damaged = inputs->damaged;
    return layout_finish(&summary->layout) || fail_memory(err);
}

void trace_summary_free(struct trace_summary *summary)
{
    for (enum summary_ledger kind = 0; kind < LEDGER_COUNT; kind++)
        ledger_free(&summary->ledgers[kind]);
    layout_free(&summary->layout);
}
