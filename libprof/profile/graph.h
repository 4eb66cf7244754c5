/*
 * A function's control-flow graph. Block 0 is the entry and block 1 the exit. Only some edges have
 * counters, in the order of the edges; the flow along the rest follows from those.
 */
#ifndef PROFILE_GRAPH_H
#define PROFILE_GRAPH_H

#include "base/buf.h"
#include "profile/profile.h"

enum edge_flags {
    EDGE_COUNTED = 1,
    EDGE_FAKE = 2, /* leaves through a call that need not return */
};

struct edge {
    uint32_t from, to;
    unsigned flags;
};

struct graph {
    uint32_t blocks;
    VEC(struct edge) edges; /* those of one block stand together */
};

void graph_encode(const struct graph *graph, struct buf *out);
/* Never 0. */
uint32_t graph_digest(const void *encoded, size_t len);
/* False if the shape has no graph, or one that does not agree with its counters. */
bool graph_of_shape(const struct shape *shape, struct graph *graph);
void graph_clear(struct graph *graph);

/* The index after the last edge stands for the way from the exit back to the entry. */
struct edge graph_edge(const struct graph *graph, size_t index);
/* A new array with the index of each block's first edge; graph_leaves tells where they end. */
uint32_t *graph_first_edges(const struct graph *graph);
bool graph_leaves(const struct graph *graph, size_t index, uint32_t block);

/*
 * Gives a new array: the flow along every edge, and last the flow from exit back to entry. NULL if
 * the counters do not settle it. Threads that lose counts can make a flow negative.
 */
int64_t *graph_solve(const struct graph *graph, const uint64_t *counters);

/*
 * Adds the edge counts of `from` to `into`, if the two count the same edges or their graphs differ
 * only in how blocks are numbered and which edges have the counters.
 */
bool shape_transfer_edges(struct shape *into, const struct shape *from);

#endif
