#include "profile/scale.h"

#include <math.h>

#include "profile/graph.h"

uint64_t count_scale(uint64_t count, double factor)
{
    const long double scaled = (long double)count * factor + 0.5L;
    if (scaled >= (long double)UINT64_MAX)
        return UINT64_MAX;
    return scaled < 1 ? count != 0 : (uint64_t)scaled;
}

/*
 * The compiler derives most edges from differences of counters, so rounding each counter alone
 * could turn a rare edge into one never taken. Instead the flow is split into cycles, and those are
 * scaled.
 */
struct cycles {
    const struct graph *graph;
    int64_t *left;    /* flow that is in no cycle yet, by edge */
    uint64_t *scaled; /* by edge */
    uint32_t *next;   /* by block: its first edge that may have flow left */
    uint32_t *depth;  /* by block: 1 + its place on the path, or 0 */
    uint32_t *path;   /* edges */
};

static bool next_edge(struct cycles *cycles, uint32_t block, uint32_t *index)
{
    const struct graph *graph = cycles->graph;
    while (graph_leaves(graph, cycles->next[block], block) && !cycles->left[cycles->next[block]])
        cycles->next[block]++;
    *index = graph_leaves(graph, cycles->next[block], block) ? cycles->next[block]
                                                             : (uint32_t)graph->edges.len;
    return graph_edge(graph, *index).from == block && cycles->left[*index] > 0;
}

static void take_cycle(struct cycles *cycles, uint32_t first, uint32_t end, double factor)
{
    int64_t least = INT64_MAX;
    for (uint32_t i = first; i < end; i++)
        least = cycles->left[cycles->path[i]] < least ? cycles->left[cycles->path[i]] : least;
    const uint64_t share = count_scale((uint64_t)least, factor);
    for (uint32_t i = first; i < end; i++) {
        const uint32_t index = cycles->path[i];
        cycles->left[index] -= least;
        cycles->scaled[index] = saturating_add(cycles->scaled[index], share);
        cycles->depth[graph_edge(cycles->graph, index).from] = 0;
    }
}

/* False if the flow is not consistent. */
static bool take_all_cycles(struct cycles *cycles, double factor)
{
    for (uint32_t start = 0; start < cycles->graph->blocks; start++) {
        uint32_t len = 0, block = start, index;
        while (next_edge(cycles, block, &index)) {
            cycles->path[len++] = index;
            cycles->depth[block] = len;
            block = graph_edge(cycles->graph, index).to;
            if (cycles->depth[block]) {
                const uint32_t first = cycles->depth[block] - 1;
                take_cycle(cycles, first, len, factor);
                len = first;
            }
        }
        if (len)
            return false;
    }
    for (size_t i = 0; i <= cycles->graph->edges.len; i++)
        if (cycles->left[i])
            return false;
    return true;
}

/* Whether rounding each counter alone leaves the same edges taken, which is the usual case. */
static bool rounding_is_safe(const struct graph *graph, const struct shape *shape,
                             const int64_t *flows, double factor)
{
    const size_t len = shape->key.sizes[COUNTER_EDGE];
    uint64_t *rounded = calloc(len + 1, sizeof *rounded);
    for (size_t slot = 0; rounded && slot < len; slot++)
        rounded[slot] = count_scale(shape->counters[slot], factor);
    int64_t *derived = rounded ? graph_solve(graph, rounded) : NULL;
    bool safe = derived != NULL;
    for (size_t i = 0; safe && i <= graph->edges.len; i++)
        safe = ORDER(derived[i], 0) == ORDER(flows[i], 0);
    free(derived);
    free(rounded);
    return safe;
}

static bool scale_edges_by_cycles(struct shape *shape, double factor)
{
    struct graph graph;
    if (!graph_of_shape(shape, &graph))
        return false;
    struct cycles cycles = {
        .graph = &graph,
        .left = graph_solve(&graph, shape->counters),
        .scaled = calloc(graph.edges.len + 1, sizeof *cycles.scaled),
        .next = graph_first_edges(&graph),
        .depth = calloc(graph.blocks, sizeof *cycles.depth),
        .path = calloc(graph.blocks, sizeof *cycles.path),
    };
    const bool ok = cycles.left && cycles.scaled && cycles.next && cycles.depth && cycles.path &&
                    !rounding_is_safe(&graph, shape, cycles.left, factor) &&
                    take_all_cycles(&cycles, factor);
    for (size_t i = 0, slot = 0; ok && i < graph.edges.len; i++)
        if (graph.edges.at[i].flags & EDGE_COUNTED)
            shape->counters[slot++] = cycles.scaled[i];
    free(cycles.left);
    free(cycles.scaled);
    free(cycles.next);
    free(cycles.depth);
    free(cycles.path);
    graph_clear(&graph);
    return ok;
}

void shape_scale(struct shape *shape, double factor)
{
    if (!shape->counters || factor == 1)
        return;
    const bool edges_done = factor != floor(factor) && scale_edges_by_cycles(shape, factor);
    size_t slot = 0;
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
        for (const size_t end = slot + shape->key.sizes[kind]; slot < end; slot++)
            if (counter_is_count(kind) && !(kind == COUNTER_EDGE && edges_done))
                shape->counters[slot] = count_scale(shape->counters[slot], factor);
    vec_each (entry, &shape->values)
        entry->count = count_scale(entry->count, factor);
}

void profile_scale(struct profile *profile, double factor)
{
    if (factor == 1)
        return;
    vec_each (target, &profile->targets) {
        vec_each (source, &target->sources) {
            source->runs = count_scale(source->runs, factor);
            source->sum_max = count_scale(source->sum_max, factor);
            vec_each (function, &source->functions)
                vec_each (shape, &function->shapes)
                    shape_scale(shape, factor);
        }
    }
}
