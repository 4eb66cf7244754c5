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

/* The first round takes the ledgers that are free, and the second waits for the rest. */
static bool add_to_ledgers(struct shared *shared, const struct attributed *attributed)
{
    bool ok = true, done[LEDGER_COUNT] = {0};
    for (unsigned turn = 0; ok && turn < 2 * LEDGER_COUNT; turn++) {
        const enum summary_ledger kind = turn % LEDGER_COUNT;
        pthread_mutex_t *lock = &shared->ledger_locks[kind];
        if (done[kind] ||
            (turn < LEDGER_COUNT ? pthread_mutex_trylock(lock) : pthread_mutex_lock(lock)) != 0)
            continue;
        ok = tally_trace(shared->summary, kind, attributed, shared->spans_seen[kind]);
        shared->spans_seen[kind] += (uint32_t)attributed->trace.spans.len;
        pthread_mutex_unlock(lock);
        done[kind] = true;
    }
    return ok;
}

static bool add_trace(void *context, size_t input, struct attributed *attributed, prof_error *err)
{
    struct shared *shared = context;
    struct trace_summary *summary = shared->summary;
    pthread_mutex_lock(&shared->lock);
    const bool ok = add_overall(summary, input, attributed);
    const bool is_too_many = summary->spans > UINT32_MAX;
    pthread_mutex_unlock(&shared->lock);
    if (is_too_many)
        return fail_invalid(err, "the traces hold more than the limit of %" PRIu32 " spans",
                            UINT32_MAX);
    return (ok && add_to_ledgers(shared, attributed)) || fail_memory(err);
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
