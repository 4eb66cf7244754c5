#include "profile/graph.h"

#include <string.h>

#include "base/hash.h"

enum { ENTRY_BLOCK, EXIT_BLOCK };
enum { FLAG_BITS = 2 };
#define NONE UINT32_MAX

/* Neighbouring blocks have close numbers, so differences stay in one byte. */
static uint64_t fold_sign(int64_t difference)
{
    return difference < 0 ? (uint64_t)-difference * 2 - 1 : (uint64_t)difference * 2;
}

static uint64_t add_folded(uint64_t base, uint64_t folded)
{
    return folded & 1 ? base - (folded + 1) / 2 : base + folded / 2;
}

void graph_encode(const struct graph *graph, struct buf *out)
{
    buf_add_varint(out, graph->blocks);
    int64_t last = 0;
    vec_each (edge, &graph->edges) {
        const uint64_t to =
            edge->to == EXIT_BLOCK ? 0 : 1 + fold_sign(edge->to - (int64_t)edge->from);
        buf_add_varint(out, fold_sign(edge->from - last));
        buf_add_varint(out, to << FLAG_BITS | edge->flags);
        last = edge->from;
    }
}

uint32_t graph_digest(const void *encoded, size_t len)
{
    const uint32_t digest = (uint32_t)hash_bytes(encoded, len);
    return digest ? digest : 1;
}

bool graph_of_shape(const struct shape *shape, struct graph *graph)
{
    struct cursor in = cursor_over(shape->graph, shape->graph_len);
    const uint64_t blocks = cursor_varint(&in);
    *graph = (struct graph){.blocks = (uint32_t)blocks};
    bool ok = blocks > EXIT_BLOCK && blocks <= shape->graph_len + 2;
    size_t counted = 0;
    for (uint64_t from = 0; ok && cursor_left(&in);) {
        from = add_folded(from, cursor_varint(&in));
        const uint64_t word = cursor_varint(&in), folded = word >> FLAG_BITS;
        const uint64_t to = folded ? add_folded(from, folded - 1) : EXIT_BLOCK;
        const struct edge edge = {(uint32_t)from, (uint32_t)to, word & ((1 << FLAG_BITS) - 1)};
        counted += edge.flags & EDGE_COUNTED;
        ok = !in.failed && from < blocks && to < blocks && vec_add(&graph->edges, edge);
    }
    if (ok && counted == shape->key.sizes[COUNTER_EDGE])
        return true;
    graph_clear(graph);
    return false;
}

void graph_clear(struct graph *graph)
{
    vec_free(&graph->edges);
}

struct edge graph_edge(const struct graph *graph, size_t index)
{
    return index < graph->edges.len ? graph->edges.at[index]
                                    : (struct edge){EXIT_BLOCK, ENTRY_BLOCK, 0};
}

/* The edges without counters form a tree, which is solved from its leaves inwards. */
struct balance {
    uint64_t inflow; /* known flow in, less known flow out */
    size_t unknown;  /* edges whose flow is not known yet */
    size_t edge_xor; /* of their indices: the index itself once one is left */
};

static void toggle_unknown(struct balance *blocks, struct edge edge, size_t index, size_t step)
{
    blocks[edge.from].unknown += step;
    blocks[edge.to].unknown += step;
    blocks[edge.from].edge_xor ^= index;
    blocks[edge.to].edge_xor ^= index;
}

static void set_flow(struct balance *blocks, struct edge edge, int64_t *flow, uint64_t amount)
{
    *flow = (int64_t)amount;
    blocks[edge.from].inflow -= amount;
    blocks[edge.to].inflow += amount;
}

int64_t *graph_solve(const struct graph *graph, const uint64_t *counters)
{
    int64_t *flows = calloc(graph->edges.len + 1, sizeof *flows);
    struct balance *blocks = calloc(graph->blocks, sizeof *blocks);
    size_t unknown = 0;
    for (size_t i = 0; flows && blocks && i <= graph->edges.len; i++) {
        const struct edge edge = graph_edge(graph, i);
        if (edge.flags & EDGE_COUNTED) {
            set_flow(blocks, edge, &flows[i], counters ? *counters++ : 0);
        } else {
            toggle_unknown(blocks, edge, i, 1);
            unknown++;
        }
    }
    for (uint32_t start = 0; unknown && start < graph->blocks; start++) {
        for (uint32_t block = start; blocks[block].unknown == 1; unknown--) {
            const size_t index = blocks[block].edge_xor;
            const struct edge edge = graph_edge(graph, index);
            const uint64_t inflow = blocks[block].inflow;
            set_flow(blocks, edge, &flows[index], edge.from == block ? inflow : -inflow);
            toggle_unknown(blocks, edge, index, SIZE_MAX);
            block = edge.from == block ? edge.to : edge.from;
        }
    }
    if (!blocks || unknown) {
        free(flows);
        flows = NULL;
    }
    free(blocks);
    return flows;
}

uint32_t *graph_first_edges(const struct graph *graph)
{
    uint32_t *first = malloc(graph->blocks * sizeof *first);
    if (!first)
        return NULL;
    for (uint32_t block = 0; block < graph->blocks; block++)
        first[block] = (uint32_t)graph->edges.len;
    for (size_t i = graph->edges.len; i--;)
        first[graph->edges.at[i].from] = (uint32_t)i;
    return first;
}

bool graph_leaves(const struct graph *graph, size_t index, uint32_t block)
{
    return index < graph->edges.len && graph->edges.at[index].from == block;
}

/* Two graphs, walked side by side from their entries. */
struct walk {
    const struct graph *graph[2];
    uint32_t *first[2];
    uint32_t *partner[2]; /* for each block, its twin in the other graph */
    uint32_t *pending;
    size_t pending_len, edges_paired;
    uint32_t *twin_edge; /* for each edge of the first graph */
};

static bool pair_blocks(struct walk *walk, uint32_t ours, uint32_t theirs)
{
    if (walk->partner[0][ours] != NONE || walk->partner[1][theirs] != NONE)
        return walk->partner[0][ours] == theirs;
    walk->partner[0][ours] = theirs;
    walk->partner[1][theirs] = ours;
    walk->pending[walk->pending_len++] = ours;
    return true;
}

static bool pair_successors(struct walk *walk, uint32_t block)
{
    const uint32_t twin = walk->partner[0][block];
    uint32_t ours = walk->first[0][block], theirs = walk->first[1][twin];
    for (; graph_leaves(walk->graph[0], ours, block); ours++, theirs++) {
        if (!graph_leaves(walk->graph[1], theirs, twin))
            return false;
        const struct edge a = walk->graph[0]->edges.at[ours], b = walk->graph[1]->edges.at[theirs];
        if ((a.flags ^ b.flags) & EDGE_FAKE || !pair_blocks(walk, a.to, b.to))
            return false;
        walk->twin_edge[ours] = theirs;
        walk->edges_paired++;
    }
    return !graph_leaves(walk->graph[1], theirs, twin);
}

/* A new array with the twin of each of our edges; NULL if the graphs differ in structure. */
static uint32_t *pair_edges(const struct graph *ours, const struct graph *theirs)
{
    if (ours->blocks != theirs->blocks || ours->edges.len != theirs->edges.len)
        return NULL;
    const size_t blocks = ours->blocks;
    uint32_t *space = malloc(3 * blocks * sizeof *space);
    struct walk walk = {
        .graph = {ours, theirs},
        .first = {graph_first_edges(ours), graph_first_edges(theirs)},
        .twin_edge = calloc(ours->edges.len + 1, sizeof *walk.twin_edge),
    };
    bool same = space && walk.first[0] && walk.first[1] && walk.twin_edge;
    if (same) {
        walk.partner[0] = memset(space, 0xff, 2 * blocks * sizeof *space);
        walk.partner[1] = space + blocks;
        walk.pending = space + 2 * blocks;
        same = pair_blocks(&walk, EXIT_BLOCK, EXIT_BLOCK) &&
               pair_blocks(&walk, ENTRY_BLOCK, ENTRY_BLOCK);
    }
    while (same && walk.pending_len)
        same = pair_successors(&walk, walk.pending[--walk.pending_len]);
    if (!same || walk.edges_paired != ours->edges.len) {
        free(walk.twin_edge);
        walk.twin_edge = NULL;
    }
    free(walk.first[0]);
    free(walk.first[1]);
    free(space);
    return walk.twin_edge;
}

static bool transfer_renumbered(struct shape *into, const struct shape *from)
{
    struct graph ours = {0}, theirs = {0};
    const bool decoded = graph_of_shape(into, &ours) && graph_of_shape(from, &theirs);
    uint32_t *twin = decoded ? pair_edges(&ours, &theirs) : NULL;
    int64_t *flows = twin ? graph_solve(&theirs, from->counters) : NULL;
    bool ok = flows != NULL;
    for (size_t i = 0, slot = 0; ok && i < ours.edges.len; i++) {
        const int64_t flow = flows[twin[i]];
        if (ours.edges.at[i].flags & EDGE_COUNTED)
            ok = shape_add_counter(into, COUNTER_EDGE, slot++, flow > 0 ? (uint64_t)flow : 0);
    }
    free(flows);
    free(twin);
    graph_clear(&ours);
    graph_clear(&theirs);
    return ok;
}

bool shape_transfer_edges(struct shape *into, const struct shape *from)
{
    const struct shape_key *ours = &into->key, *theirs = &from->key;
    if (ours->sizes[COUNTER_EDGE] != theirs->sizes[COUNTER_EDGE])
        return false;
    const bool graphs_differ =
        ours->graph_digest && theirs->graph_digest && ours->graph_digest != theirs->graph_digest;
    if (ours->checksum != theirs->checksum || graphs_differ)
        return transfer_renumbered(into, from);
    for (size_t slot = 0; from->counters && slot < ours->sizes[COUNTER_EDGE]; slot++)
        if (!shape_add_counter(into, COUNTER_EDGE, slot, from->counters[slot]))
            return false;
    return true;
}
