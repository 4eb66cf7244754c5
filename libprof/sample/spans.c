#include "sample/spans.h"

bool spans_add(struct spans *spans, struct span span)
{
    if (!span.start && span.end > spans->discarded_end)
        spans->discarded_end = span.end;
    return !span.start || span.end <= span.start || vec_add(&spans->list, span);
}

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(b->item, a->item);
}

void spans_sort(struct spans *spans)
{
    vec_sort(&spans->list, by_start);
    uint64_t reach = 0;
    vec_each (span, &spans->list)
        span->reach = reach = span->end > reach ? span->end : reach;
}

const struct span *spans_find(const struct spans *spans, uint64_t address)
{
    size_t after;
    BISECT(after, spans->list.len, spans->list.at[after].start <= address);
    for (; after && spans->list.at[after - 1].reach > address; after--)
        if (spans->list.at[after - 1].end > address)
            return &spans->list.at[after - 1];
    return NULL;
}
