#include "profile/merge.h"

#include "profile/bulk.h"

bool shape_add_counts(struct shape *into, const struct shape *from)
{
    size_t slot = 0;
    for (enum counter_kind kind = 0; from->counters && kind < COUNTER_KINDS; kind++)
        for (const size_t end = slot + from->key.sizes[kind]; slot < end; slot++)
            if (!shape_add_counter(into, kind, slot, from->counters[slot]))
                return false;
    vec_each (entry, &from->values)
        if (!shape_add_value(into, entry->slot, entry->value, entry->count))
            return false;
    return true;
}

bool shape_add_rekeyed(struct shape *into, const struct shape *from, const struct map *targets)
{
    if (!shape_add_counts(into, &(struct shape){.key = into->key, .counters = from->counters}))
        return false;
    vec_each (entry, &from->values) {
        const enum counter_kind kind = shape_kind_at(&into->key, entry->slot);
        const uint64_t *key = kind == COUNTER_CALL ? map_get(targets, entry->value) : NULL;
        if (kind != COUNTER_KINDS &&
            !shape_add_value(into, entry->slot, key ? *key : entry->value, entry->count))
            return false;
    }
    return true;
}

/* A function that `into` lacks goes to `fresh`. */
static bool function_merge(struct source *into, struct source *fresh, const struct function *from)
{
    struct function *function = function_find(into, from->key);
    if (!function)
        function = function_put(fresh, from->key, from->name);
    if (!function || !function_describe(function, from->scope, from->flags))
        return false;
    function_place(function, from->position);
    vec_each (theirs, &from->shapes) {
        struct shape *shape = shape_put(function, &theirs->key);
        if (!shape || !shape_set_graph(shape, theirs->graph, theirs->graph_len) ||
            !shape_add_counts(shape, theirs))
            return false;
        vec_each (context, &theirs->contexts)
            if (!shape_add_context(shape, *context))
                return false;
    }
    return true;
}

bool source_merge(struct target *into, const struct source *from)
{
    struct source *source = source_put(into, from->key, from->path);
    if (!source)
        return false;
    source->runs = saturating_add(source->runs, from->runs);
    source->sum_max = saturating_add(source->sum_max, from->sum_max);
    vec_each (variant, &from->variants)
        if (!variant_put(source, variant->context, variant->spelling, variant->output))
            return false;
    struct source fresh = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < from->functions.len; i++)
        ok = function_merge(source, &fresh, &from->functions.at[i]);
    if (ok)
        ok = source_take_functions(source, &fresh);
    source_clear(&fresh);
    return ok;
}

static bool target_merge(struct target *into, const struct target *from)
{
    struct target fresh = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < from->sources.len; i++) {
        const struct source *source = &from->sources.at[i];
        ok = source_merge(source_find(into, source->key) ? into : &fresh, source);
    }
    if (ok)
        ok = target_take_sources(into, &fresh);
    vec_each (source, &fresh.sources)
        source_clear(source);
    vec_free(&fresh.sources);
    return ok;
}

bool origin_merge(struct profile *into, const struct origin *origin)
{
    struct origin *listed = origin_put(into, origin->id);
    if (listed && origin->sequence >= listed->sequence)
        *listed = *origin;
    return listed != NULL;
}

bool origins_merge(struct profile *into, const struct profile *from)
{
    vec_each (origin, &from->origins)
        if (!origin_merge(into, origin))
            return false;
    return true;
}

bool profile_merge(struct profile *into, const struct profile *from)
{
    vec_each (theirs, &from->targets) {
        struct target *target = target_put(into, theirs->name);
        if (!target || !target_merge(target, theirs))
            return false;
    }
    return origins_merge(into, from);
}

enum overlap profile_overlap(const struct profile *profile, const struct profile *other)
{
    size_t shared = 0;
    bool some_newer = false, some_older = false;
    vec_each (origin, &profile->origins) {
        const struct origin *theirs = origin_find(other, origin->id);
        shared += theirs != NULL;
        some_newer |= !theirs || origin->sequence > theirs->sequence;
        some_older |= theirs && origin->sequence < theirs->sequence;
    }
    if (!shared)
        return OVERLAP_NONE;
    if (!some_newer)
        return OVERLAP_WITHIN;
    return !some_older && shared == other->origins.len ? OVERLAP_COVERS : OVERLAP_PARTIAL;
}
