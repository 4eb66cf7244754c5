/* Named rows of figures, summed over a build. A row may belong to another, one level deep. */
#ifndef TRACE_TOTALS_H
#define TRACE_TOTALS_H

#include <stdio.h>

#include "base/buf.h"
#include "base/keys.h"

/* A kind of row keeps only as many of these as it needs, from the first on. Times are nanoseconds.
 */
enum figure {
    FIGURE_ELAPSED, /* a call inside another call of the same row adds nothing */
    FIGURE_SELF,
    FIGURE_ALLOC,
    FIGURE_TOTAL, /* of every call */
    FIGURE_FRONTEND,
    FIGURE_BACKEND,
    FIGURE_CPU,
    FIGURE_PEAK,
    FIGURE_COUNT,
};

#define NO_ROW KEYS_NONE

/* A large build has a million of these, so they are kept small. */
struct totals_row {
    uint32_t name; /* for totals_name */
    uint32_t parent;
    uint32_t calls;
    uint32_t open_until; /* the serial number of the first span after the latest outermost call */
    uint64_t figures[];
};

/* Start with {.width = the number of figures}. Failure is sticky. */
struct totals {
    size_t width;
    struct keys keys;
    struct buf rows;
    /* A large build has more names than is fit to hold, so the older ones wait in a file. */
    struct buf names;
    FILE *spill;
    uint64_t spilled;
    bool cannot_spill, failed;
};

static inline size_t totals_len(const struct totals *totals)
{
    return totals->keys.hashes.len;
}

static inline size_t totals_row_size(const struct totals *totals)
{
    return sizeof(struct totals_row) + totals->width * sizeof(uint64_t);
}

/* Valid until the next row is added. */
static inline struct totals_row *totals_row(const struct totals *totals, uint32_t row)
{
    return (struct totals_row *)(totals->rows.data + row * totals_row_size(totals));
}

/* For a key that is not there yet. NO_ROW on failure. */
uint32_t totals_add(struct totals *totals, uint64_t key, uint32_t parent, const char *name);
/*
 * The same, for a row named by a chain of rows, with " > " between them: the chain that
 * `link` is named by, if any, and then the parent of `link`.
 */
uint32_t totals_add_chain(struct totals *totals, uint64_t key, uint32_t parent, uint32_t link);
/* Held in `scratch`, which fails if the name cannot be had. */
const char *totals_name(const struct totals *totals, uint32_t row, struct buf *scratch);
void totals_free(struct totals *totals);

#endif
