/* Address ranges that each stand for something, such as a symbol or a compilation unit. */
#ifndef SAMPLE_RANGES_H
#define SAMPLE_RANGES_H

#include <stdint.h>

#include "base/vec.h"

struct address_range {
    uint64_t start, end;
    size_t item;
    unsigned rank;  /* of those that start together, the highest is found */
    uint64_t reach; /* the highest end up to here */
};

/* Zeroed is empty. */
struct address_ranges {
    VEC(struct address_range) list;
    uint64_t discarded_end; /* of the longest range that was left out for starting at 0 */
};

/* Leaves out empty ranges, and those at 0, which is where linkers put the code they discard. */
bool ranges_add(struct address_ranges *ranges, struct address_range range);
/* To be called between adding and finding. */
void ranges_sort(struct address_ranges *ranges);
/* Of the ranges that hold the address, the one that starts last; or NULL. */
const struct address_range *ranges_find(const struct address_ranges *ranges, uint64_t address);

#endif
