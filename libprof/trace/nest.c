/* Turning a trace's spans into a tree. */
#include <string.h>

#include "base/strv.h"
#include "trace/trace.h"

static bool strictly_holds(const struct trace_span *outer, const struct trace_span *inner)
{
    return outer->thread == inner->thread && outer->start <= inner->start &&
           outer->end >= inner->end && outer->end - outer->start > inner->end - inner->start;
}

/* Only the file's order can tell which of two spans with equal times is the outer one. */
static bool lists_parents_first(const struct trace *trace)
{
    int64_t votes = 0;
    for (const struct trace_span *span = trace->spans.at + 1;
         span < trace->spans.at + trace->spans.len; span++)
        votes += strictly_holds(span - 1, span) - strictly_holds(span, span - 1);
    return votes > 0;
}

static inline bool precedes(const struct trace_span *a, const struct trace_span *b)
{
    if (a->thread != b->thread)
        return a->thread < b->thread;
    return a->start != b->start ? a->start < b->start : a->end > b->end;
}

/* A stable merge sort of indexes, several times faster here than qsort. */
static void sort_indexes(const struct trace_span *spans, uint32_t *order, uint32_t *spare,
                         size_t count)
{
    if (count < 2)
        return;
    const size_t half = count / 2;
    sort_indexes(spans, order, spare, half);
    sort_indexes(spans, order + half, spare, count - half);
    if (!precedes(&spans[order[half]], &spans[order[half - 1]]))
        return;
    memcpy(spare, order, half * sizeof *order);
    for (size_t left = 0, right = half; left < half;) {
        const size_t out = left + right - half;
        if (right < count && precedes(&spans[order[right]], &spans[spare[left]]))
            order[out] = order[right++];
        else
            order[out] = spare[left++];
    }
}

/* In place, cycle by cycle. */
static void rearrange(struct trace_span *spans, uint32_t *order, uint32_t count)
{
    for (uint32_t first = 0; first < count; first++) {
        if (order[first] == first)
            continue;
        const struct trace_span displaced = spans[first];
        for (uint32_t to = first, from; order[to] != to; to = from) {
            from = order[to];
            spans[to] = from == first ? displaced : spans[from];
            order[to] = to;
        }
    }
}

/*
 * Compilers write each span as it ends. One pass with a stack, which shares the array with its
 * result, all but sorts such a list, and puts the later of two equal spans first.
 */
static void presort_by_ending(const struct trace_span *spans, uint32_t *order, uint32_t count)
{
    uint32_t stacked = 0, sorted = count;
    for (uint32_t i = count; i-- > 0;) {
        while (stacked && precedes(&spans[i], &spans[order[stacked - 1]]))
            order[--sorted] = order[--stacked];
        order[stacked++] = i;
    }
}

static void sort_spans(struct trace *trace)
{
    const uint32_t count = (uint32_t)trace->spans.len;
    uint32_t *order = calloc(count + count / 2, sizeof *order);
    trace->failed |= !order;
    if (!order)
        return;
    if (lists_parents_first(trace)) {
        for (uint32_t i = 0; i < count; i++)
            order[i] = i;
    } else {
        presort_by_ending(trace->spans.at, order, count);
    }
    sort_indexes(trace->spans.at, order, order + count, count);
    rearrange(trace->spans.at, order, count);
    free(order);
}

/*
 * `later` starts inside `earlier` and outlasts it. Clang 19's parser looks a token ahead, so its
 * spans run into and out of headers; the headers stay whole. Otherwise the smaller cut is made.
 */
static bool should_cut_earlier(const struct trace *trace, const struct trace_span *earlier,
                               const struct trace_span *later)
{
    const char *earlier_name = trace_text(trace, earlier->name);
    if (str_eq(earlier_name, "Source"))
        return false;
    if (str_starts(earlier_name, "Parse") && str_eq(trace_text(trace, later->name), "Source"))
        return true;
    return earlier->end - later->start < later->end - earlier->end;
}

void trace_nest(struct trace *trace)
{
    if (!trace->spans.len)
        return;
    sort_spans(trace);
    struct trace_span *const spans = trace->spans.at;
    for (uint32_t i = 0; i < trace->spans.len; i++) {
        struct trace_span *span = &spans[i];
        uint32_t parent = i && spans[i - 1].thread == span->thread ? i - 1 : TRACE_NO_SPAN;
        for (; parent != TRACE_NO_SPAN; parent = spans[parent].parent) {
            struct trace_span *outer = &spans[parent];
            if (outer->end <= span->start)
                continue;
            if (outer->end >= span->end)
                break;
            if (!should_cut_earlier(trace, outer, span)) {
                span->end = outer->end;
                break;
            }
            outer->end = span->start;
        }
        span->parent = parent;
    }
}
