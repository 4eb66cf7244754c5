#include "sample/ranges.h"

bool ranges_add(struct address_ranges *ranges, struct address_range range)
{
    if (!range.start && range.end > ranges->discarded_end)
        ranges->discarded_end = range.end;
    return !range.start || range.end <= range.start || vec_add(&ranges->list, range);
}

static int by_start(const void *left, const void *right)
{
    const struct address_range *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(b->item, a->item);
}

void ranges_sort(struct address_ranges *ranges)
{
    vec_sort(&ranges->list, by_start);
    uint64_t reach = 0;
    vec_each (range, &ranges->list)
        range->reach = reach = range->end > reach ? range->end : reach;
}

const struct address_range *ranges_find(const struct address_ranges *ranges, uint64_t address)
{
    size_t after;
    BISECT(after, ranges->list.len, ranges->list.at[after].start <= address);
    for (; after && ranges->list.at[after - 1].reach > address; after--)
        if (ranges->list.at[after - 1].end > address)
            return &ranges->list.at[after - 1];
    return NULL;
}
