#include "evidence/edges.h"

#include <math.h>

#include "base/hash.h"

/* A compiler decides much the same for a count that is off by up to this factor. */
enum { COVER_SLACK = 8 };

static bool add_function(uint64_t source_key, const struct function *function, edge_counts *out)
{
    vec_each (shape, &function->shapes) {
        uint64_t key = hash_and_u64(source_key, function->key);
        key = hash_and_u64(hash_and_u64(key, shape->key.checksum), shape->key.graph_digest);
        for (size_t slot = 0; shape->counters && slot < shape->key.sizes[COUNTER_EDGE]; slot++)
            if (shape->counters[slot] &&
                !vec_add(out, (struct edge_count){hash_and_u64(key, slot), shape->counters[slot]}))
                return false;
    }
    return true;
}

static int by_key(const void *left, const void *right)
{
    const struct edge_count *a = left, *b = right;
    return ORDER(a->key, b->key);
}

static void sort_and_join(edge_counts *edges)
{
    size_t len = 0;
    vec_sort(edges, by_key);
    vec_each (edge, edges) {
        if (len && edges->at[len - 1].key == edge->key)
            edges->at[len - 1].count = saturating_add(edges->at[len - 1].count, edge->count);
        else
            edges->at[len++] = *edge;
    }
    edges->len = len;
}

bool edges_of_profile(const struct profile *profile, edge_counts *out)
{
    vec_each (target, &profile->targets)
        vec_each (source, &target->sources)
            vec_each (function, &source->functions)
                if (!add_function(hash_and_str(source->key, target->name), function, out))
                    return false;
    /* Shapes that differ only in their value sites have the same keys. */
    sort_and_join(out);
    return true;
}

bool edges_add(edge_counts *into, const edge_counts *from)
{
    edge_counts sum = {0};
    bool ok = true;
    for (size_t i = 0, j = 0; ok && (i < into->len || j < from->len);) {
        const int order = i == into->len   ? 1
                          : j == from->len ? -1
                                           : by_key(&into->at[i], &from->at[j]);
        struct edge_count edge = order <= 0 ? into->at[i++] : from->at[j++];
        if (order == 0)
            edge.count = saturating_add(edge.count, from->at[j++].count);
        ok = vec_add(&sum, edge);
    }
    vec_free(into);
    *into = sum;
    return ok;
}

/* For keys that are asked for in ascending order; `*next` starts at 0. */
static uint64_t count_of(const edge_counts *edges, size_t *next, uint64_t key)
{
    while (*next < edges->len && edges->at[*next].key < key)
        ++*next;
    return *next < edges->len && edges->at[*next].key == key ? edges->at[*next].count : 0;
}

bool edges_gained(const edge_counts *before, const edge_counts *now, edge_counts *out)
{
    size_t next = 0;
    vec_each (edge, now) {
        const uint64_t had = count_of(before, &next, edge->key);
        if (edge->count > had && !vec_add(out, (struct edge_count){edge->key, edge->count - had}))
            return false;
    }
    return true;
}

uint64_t edges_total(const edge_counts *edges)
{
    uint64_t total = 0;
    vec_each (edge, edges)
        total = saturating_add(total, edge->count);
    return total;
}

double edges_cover(const edge_counts *older, const edge_counts *newer)
{
    const double older_total = (double)edges_total(older), newer_total = (double)edges_total(newer);
    if (!older->len || !newer->len)
        return 0;
    double covered = 0;
    size_t next = 0;
    vec_each (edge, newer) {
        const double older_share = (double)count_of(older, &next, edge->key) / older_total;
        if (older_share * COVER_SLACK >= (double)edge->count / newer_total)
            covered += (double)edge->count;
    }
    return fmin(covered / newer_total, 1);
}

struct reach {
    size_t taken, edges;
};

/* A function has a shape for each version and set of flags; the one that ran most widely counts. */
static struct reach reach_of(const struct function *function)
{
    struct reach widest = {0};
    vec_each (shape, &function->shapes) {
        struct reach reach = {0, shape->key.sizes[COUNTER_EDGE]};
        for (size_t slot = 0; shape->counters && slot < reach.edges; slot++)
            reach.taken += shape->counters[slot] != 0;
        if (reach.taken >= widest.taken)
            widest = reach;
    }
    return widest;
}

double profile_reach(const struct profile *profile)
{
    struct reach whole = {0};
    vec_each (target, &profile->targets) {
        vec_each (source, &target->sources) {
            vec_each (function, &source->functions) {
                const struct reach reach = reach_of(function);
                whole.taken += reach.taken;
                whole.edges += reach.edges;
            }
        }
    }
    return whole.edges ? (double)whole.taken / (double)whole.edges : NAN;
}
