#include "trace/summary.h"

#include <inttypes.h>
#include <pthread.h>

#include "trace/timeline.h"

/* A lock for each kind of totals, so that threads can add to different ones at once. */
struct shared_summary {
    struct trace_summary *summary;
    pthread_mutex_t lock, totals_locks[TOTALS_KINDS];
    uint32_t spans_seen[TOTALS_KINDS];
};

static bool add_overall(struct trace_summary *summary, size_t input,
                        const struct attributed *attributed)
{
    const struct trace *trace = &attributed->trace;
    const trace_str approximate = trace_find(trace, "approximate");
    const trace_str cpu_key = trace_find(trace, "cpu_us");
    for (size_t i = 0; i < trace->spans.len; i = attributed->facts.at[i].after) {
        const struct trace_span *span = &trace->spans.at[i];
        const struct trace_arg *cpu = trace_arg(trace, span, cpu_key);
        summary->busy += (uint64_t)(span->end - span->start);
        if (cpu && cpu->number > 0 && cpu->number < 1e15) {
            summary->cpu += (uint64_t)cpu->number * NS_PER_US;
            summary->busy_with_cpu += (uint64_t)(span->end - span->start);
        }
    }
    vec_each (arg, &trace->args)
        summary->is_approximate |= arg->key == approximate;
    summary->spans += trace->spans.len;
    if (summary->timeline && !timeline_add(summary->timeline, input, attributed))
        return false;
    return layout_add(&summary->layout, input, trace);
}

/* The first round takes the totals that are free, and the second waits for the rest. */
static bool add_to_totals(struct shared_summary *shared, const struct attributed *attributed)
{
    bool ok = true, done[TOTALS_KINDS] = {0};
    for (unsigned turn = 0; ok && turn < 2 * TOTALS_KINDS; turn++) {
        const enum totals_kind kind = turn % TOTALS_KINDS;
        pthread_mutex_t *lock = &shared->totals_locks[kind];
        if (done[kind] ||
            (turn < TOTALS_KINDS ? pthread_mutex_trylock(lock) : pthread_mutex_lock(lock)) != 0)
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
    struct shared_summary *shared = context;
    struct trace_summary *summary = shared->summary;
    pthread_mutex_lock(&shared->lock);
    const bool ok = add_overall(summary, input, attributed);
    const bool is_too_many = summary->spans > UINT32_MAX;
    pthread_mutex_unlock(&shared->lock);
    if (is_too_many)
        return fail_invalid(err, "the traces hold more than the limit of %" PRIu32 " spans",
                            UINT32_MAX);
    return (ok && add_to_totals(shared, attributed)) || fail_memory(err);
}

bool trace_summary_read(struct trace_summary *summary, struct trace_inputs *inputs,
                        const struct warner *warner, prof_error *err)
{
    struct shared_summary shared = {.summary = summary, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (enum totals_kind kind = 0; kind < TOTALS_KINDS; kind++) {
        shared.totals_locks[kind] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        summary->totals[kind].width = tally_width(kind);
    }
    if (!trace_inputs_read(inputs, add_trace, &shared, warner, err))
        return false;
    summary->traces = inputs->read;
    summary->damaged = inputs->damaged;
    return layout_finish(&summary->layout) || fail_memory(err);
}

void trace_summary_free(struct trace_summary *summary)
{
    for (enum totals_kind kind = 0; kind < TOTALS_KINDS; kind++)
        totals_free(&summary->totals[kind]);
    layout_free(&summary->layout);
}
