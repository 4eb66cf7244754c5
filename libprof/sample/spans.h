/* Address ranges that each stand for something, such as a symbol or a compilation unit. */
#ifndef SAMPLE_SPANS_H
#define SAMPLE_SPANS_H

#include <stdint.h>

#include "base/vec.h"

struct span {
    uint64_t start, end;
    size_t item;
    unsigned rank;  /* of those that start together, the highest is found */
    uint64_t reach; /* the highest end up to here */
};

/* Zeroed is empty. */
struct spans {
    VEC(struct span) list;
    uint64_t discarded_end; /* of the longest range that was left out for starting at 0 */
};

/* Leaves out empty ranges, and those at 0, which is where linkers put the code they discard. */
bool spans_add(struct spans *spans, struct span span);
/* To be called between adding and finding. */
void spans_sort(struct spans *spans);
/* Of the spans that hold the address, the one that starts last; or NULL. */
const struct span *spans_find(const struct spans *spans, uint64_t address);

#endif
