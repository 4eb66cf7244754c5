/* Named rows of figures, summed over a build. A row may belong to another, one level deep. */
#ifndef TRACE_LEDGER_H
#define TRACE_LEDGER_H

#include <stdio.h>

#include "base/buf.h"
#include "trace/keys.h"

/* A ledger keeps only as many of these as it needs, from the first on. Times are nanoseconds. */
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

#define LEDGER_NONE KEYS_NONE

/* A large build has a million of these, so they are kept small. */
struct ledger_row {
    uint32_t name; /* for ledger_name */
    uint32_t parent;
    uint32_t calls;
    uint32_t open_until; /* the serial number of the first span after the latest outermost call */
    uint64_t figures[];
};

/* Start with {.width = the number of figures}. Failure is sticky. */
struct ledger {
    size_t width;
    struct keys keys;
    struct buf rows;
    /* A large build has more names than is fit to hold, so the older ones wait in a file. */
    struct buf names;
    FILE *spill;
    uint64_t spilled;
    bool cannot_spill, failed;
};

static inline size_t ledger_len(const struct ledger *ledger)
{
    return ledger->keys.hashes.len;
}

static inline size_t ledger_row_size(const struct ledger *ledger)
{
    return sizeof(struct ledger_row) + ledger->width * sizeof(uint64_t);
}

/* Valid until the next row is added. */
static inline struct ledger_row *ledger_row(const struct ledger *ledger, uint32_t row)
{
    return (struct ledger_row *)(ledger->rows.data + row * ledger_row_size(ledger));
}

/* For a key that is not there yet. LEDGER_NONE on failure. */
uint32_t ledger_add(struct ledger *ledger, uint64_t key, uint32_t parent, const char *name);
/*
 * The same, for a row named by a chain of rows, with " > " between them: the chain that
 * `link` is named by, if any, and then the parent of `link`.
 */
uint32_t ledger_add_chain(struct ledger *ledger, uint64_t key, uint32_t parent, uint32_t link);
/* Held in `scratch`, which fails if the name cannot be had. */
const char *ledger_name(const struct ledger *ledger, uint32_t row, struct buf *scratch);
void ledger_free(struct ledger *ledger);

#endif
