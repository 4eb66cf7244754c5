/*
 * A package's edge counts by the days on which they arrived, and the rule that says when they have
 * settled. Nothing here reads a file or a clock. Days are counted from the epoch.
 */
#ifndef EVIDENCE_HISTORY_H
#define EVIDENCE_HISTORY_H

#include "base/buf.h"
#include "evidence/edges.h"

enum {
    HISTORY_MAX_PERIODS = 32, /* beyond this, neighbours are joined */
    FAIR_RUNS = 64,           /* fewer make a thin profile */
    SETTLED_DAYS = 14,
    SETTLED_RUNS_A_HALF = 256,
};
#define SETTLED_COVER 0.99

/* What arrived after the period before it, up to and including `day`. */
struct period {
    uint64_t day, runs;
    uint64_t weight; /* its runs, with long ones counted as several */
    edge_counts counts;
};

/* What a history comes to. It heads the file, so that `status` reads nothing else. */
struct history_summary {
    uint32_t epoch;          /* the package's; a round of training lasts for one epoch */
    uint64_t sequence, runs; /* of the whole profile, when it was last looked at */
    uint64_t earlier_days;   /* of earlier rounds */
    uint64_t first_day;      /* of this round */
    double reach;            /* see profile_reach */
    /* These follow from this round's periods. */
    uint64_t days, dated_runs, weight;
    double cover; /* of the newer half by the older; NAN while there are no two halves */
    bool settled;
};

struct history {
    struct history_summary summary;
    edge_counts seen;           /* the whole profile, when it was last looked at */
    VEC(struct period) periods; /* oldest first */
};

struct history history_new(uint32_t epoch, uint64_t first_day);
void history_clear(struct history *history);

/*
 * Dates what the whole profile has gained since the last call, and applies the rule. Takes over
 * `counts`. False when memory is short.
 */
bool history_note(struct history *history, uint64_t day, uint64_t runs, edge_counts *counts);
/* Begins a new round, for a profile that has been halved once for each further epoch. */
void history_restart(struct history *history, uint32_t epoch, uint64_t first_day);

/* See docs/formats.md. */
void history_encode(const struct history *history, struct buf *out);
/* These fail with PROF_ERROR_INVALID for damage. Clear the history after a failure too. */
bool history_decode(const void *data, size_t len, struct history *history, prof_error *err);
bool history_decode_summary(const void *data, size_t len, struct history_summary *summary,
                            prof_error *err);

#endif
