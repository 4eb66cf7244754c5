#include "profile/difference.h"

#include <math.h>
#include <string.h>

static double share_of(uint64_t count, uint64_t total)
{
    return total ? (double)count / (double)total : 0;
}

static bool counts_same_edges(const struct shape_key *a, const struct shape_key *b)
{
    return a->checksum == b->checksum && a->sizes[COUNTER_EDGE] == b->sizes[COUNTER_EDGE] &&
           (!a->graph_digest || !b->graph_digest || a->graph_digest == b->graph_digest);
}

/* Shapes that differ only in their value sites count as one. */
static uint64_t edge_count(const struct function *function, const struct shape_key *key,
                           size_t slot)
{
    uint64_t count = 0;
    vec_each (shape, &function->shapes)
        if (shape->counters && counts_same_edges(&shape->key, key))
            count = saturating_add(count, shape->counters[slot]);
    return count;
}

static double common_share(const struct function *const pair[2], const uint64_t total[2],
                           bool *comparable)
{
    double common = 0;
    vec_each (shape, &pair[0]->shapes) {
        const struct shape *first = pair[0]->shapes.at;
        while (!counts_same_edges(&first->key, &shape->key))
            first++;
        for (size_t slot = 0; first == shape && slot < shape->key.sizes[COUNTER_EDGE]; slot++)
            common += fmin(share_of(edge_count(pair[0], &shape->key, slot), total[0]),
                           share_of(edge_count(pair[1], &shape->key, slot), total[1]));
        vec_each (other, &pair[1]->shapes)
            *comparable |= counts_same_edges(&shape->key, &other->key);
    }
    return common;
}

static bool add_function(struct difference *out, struct function_difference entry,
                         const struct function *const pair[2])
{
    for (unsigned side = 0; side < 2; side++) {
        entry.total[side] = pair[side] ? function_total(pair[side]) : 0;
        entry.share[side] = share_of(entry.total[side], out->total[side]);
    }
    const bool both_ran = entry.total[0] && entry.total[1];
    bool comparable = false;
    const double common = both_ran ? common_share(pair, out->total, &comparable) : 0;
    /* What is left of equal shares after rounding is no difference. */
    entry.difference = (entry.share[0] + entry.share[1]) / 2 - common;
    if (entry.difference < common * 1e-12)
        entry.difference = 0;
    entry.reshaped = both_ran && !comparable;
    return !(entry.total[0] || entry.total[1]) || vec_add(&out->functions, entry);
}

/* The first side lists all of its functions, and the second those that only it has. */
static bool add_target(struct difference *out, unsigned side, const struct target *ours,
                       const struct target *theirs)
{
    vec_each (source, &ours->sources) {
        const struct source *twin = theirs ? source_find(theirs, source->key) : NULL;
        vec_each (function, &source->functions) {
            const struct function *pair[2];
            pair[side] = function;
            pair[!side] = twin ? function_find(twin, function->key) : NULL;
            const struct function_difference entry = {
                .target = ours->name, .source = source->path, .name = function->name};
            if ((side == 0 || !pair[0]) && !add_function(out, entry, pair))
                return false;
        }
    }
    return true;
}

static int most_different_first(const void *left, const void *right)
{
    const struct function_difference *a = left, *b = right;
    int order = ORDER(b->difference, a->difference);
    order = order ? order : strcmp(a->source, b->source);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->target, b->target);
}

bool profile_difference(const struct profile *a, const struct profile *b, struct difference *out)
{
    const struct profile *const sides[2] = {a, b};
    const bool single = a->targets.len == 1 && b->targets.len == 1;
    *out = (struct difference){.total = {profile_total(a), profile_total(b)}};
    for (unsigned side = 0; side < 2; side++) {
        const struct profile *other = sides[!side];
        vec_each (target, &sides[side]->targets)
            if (!add_target(out, side, target,
                            single ? other->targets.at : target_find(other, target->name)))
                return false;
    }
    vec_sort(&out->functions, most_different_first);
    double whole = 0;
    vec_each (function, &out->functions)
        whole += function->difference;
    out->overlap = out->total[0] && out->total[1] && whole < 1 - 1e-12 ? 1 - whole : 0;
    return true;
}

void difference_clear(struct difference *difference)
{
    vec_free(&difference->functions);
}
