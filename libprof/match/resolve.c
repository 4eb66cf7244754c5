#include "match/resolve.h"

#include "base/fs.h"
#include "profile/merge.h"
#include "record/units.h"

struct run_unit {
    const struct source *raw;
    struct profile record;
};

struct resolver {
    const struct run_context *context;
    const struct voucher *voucher;
    VEC(struct run_unit) units;
    struct map target_keys; /* by ident, over the whole binary */
    prof_error *err;
};

static struct target *unit_target(const struct run_unit *unit)
{
    return unit->record.targets.at;
}

static bool load_unit(struct resolver *resolver, const struct source *raw)
{
    const struct path path = unit_path(resolver->context->records_dir, raw->key);
    if (!fs_exists(path.s))
        return true;
    struct run_unit *unit = vec_push(&resolver->units);
    if (!unit)
        return fail_memory(resolver->err);
    unit->raw = raw;
    if (!profile_read(path.s, &unit->record, resolver->err))
        return false;
    if (unit->record.targets.len != 1 || !unit_target(unit)->sources.len)
        return fail_invalid(resolver->err, "%s: not the record of a compile", path.s);
    vec_each (source, &unit_target(unit)->sources)
        vec_each (function, &source->functions)
            if (!map_set(&resolver->target_keys, function->ident,
                         function_target_key(source, function)))
                return fail_memory(resolver->err);
    return true;
}

static const char *vouch(const struct resolver *resolver, uint64_t ident, const struct shape *raw)
{
    const struct voucher *voucher = resolver->voucher;
    return voucher ? voucher->vouch(voucher->context, ident, &raw->key) : NULL;
}

static bool add_counts(const struct resolver *resolver, struct function *function,
                       const struct shape *raw)
{
    struct shape *shape = function->shapes.at;
    if (!shape || shape->key.checksum != raw->key.checksum ||
        shape->key.sizes[COUNTER_EDGE] != raw->key.sizes[COUNTER_EDGE])
        return fail_invalid(resolver->err, "the counters of %.200s contradict the build's record",
                            function->name);
    struct shape_key whole = raw->key;
    whole.graph_digest = shape->key.graph_digest;
    if (shape_key_order(&whole, &shape->key) != 0) {
        if (shape_offset(&shape->key, COUNTER_KINDS) != shape->key.sizes[COUNTER_EDGE])
            return fail_invalid(resolver->err,
                                "the value sites of %.200s contradict the build's record",
                                function->name);
        if (vouch(resolver, function->ident, raw))
            shape->key = whole;
    }
    return shape_add_rekeyed(shape, raw, &resolver->target_keys) || fail_memory(resolver->err);
}

/* Adds a function that only the linked binary can name to the unit's first source. */
static bool add_unlisted(const struct resolver *resolver, const struct run_unit *unit,
                         const struct function *raw)
{
    struct source *source = unit_target(unit)->sources.at;
    const char *name = vouch(resolver, raw->key, raw->shapes.at);
    if (!name || !*name || function_find(source, hash_str(name)))
        return true;
    struct function *function = function_put(source, hash_str(name), name);
    struct shape *shape = function ? shape_put(function, &raw->shapes.at->key) : NULL;
    if (!shape || (source->variants.len && !shape_add_context(shape, source->variants.at->context)))
        return fail_memory(resolver->err);
    function->ident = raw->key;
    function->flags = FUNCTION_SHARED | FUNCTION_UNLISTED;
    return true;
}

/* Two sources of one compile may give one inline function two shapes. */
static const struct shape *raw_shape_for(const struct function *function,
                                         const struct function *raw)
{
    vec_each (shape, &raw->shapes)
        if (function->shapes.len && shape->key.checksum == function->shapes.at->key.checksum)
            return shape;
    return raw->shapes.at;
}

/* `times` counts each ident. Of an inline function in two sources, the first gets the counts. */
static bool fill_unit(const struct resolver *resolver, const struct run_unit *unit,
                      struct map *times)
{
    vec_each (source, &unit_target(unit)->sources)
        vec_each (function, &source->functions)
            if (!map_put(times, function->ident))
                return fail_memory(resolver->err);
    vec_each (raw, &unit->raw->functions)
        if (raw->shapes.len && !map_get(times, raw->key) && !add_unlisted(resolver, unit, raw))
            return false;
    vec_each (source, &unit_target(unit)->sources) {
        vec_each (function, &source->functions) {
            const struct function *raw = function_find(unit->raw, function->ident);
            uint64_t *filled = map_put(times, function->ident);
            if (!filled)
                return fail_memory(resolver->err);
            if (raw && raw->shapes.len && (*filled)++ == 0 &&
                !add_counts(resolver, function, raw_shape_for(function, raw)))
                return false;
        }
    }
    return true;
}

/* A source that the binary holds twice still ran only once. */
static bool merge_unit(const struct resolver *resolver, const struct run_unit *unit,
                       struct map *counted, struct profile *into)
{
    struct target *target = target_put(into, unit_target(unit)->name);
    vec_each (source, &unit_target(unit)->sources) {
        uint64_t *times = target ? map_put(counted, source->key) : NULL;
        if (times && (*times)++ == 0) {
            source->runs = resolver->context->runs;
            source->sum_max = resolver->context->sum_max;
        }
        if (!times || !source_merge(target, source))
            return fail_memory(resolver->err);
    }
    return true;
}

bool resolve_units(const struct run_context *context, const struct target *raw,
                   const struct voucher *voucher, struct profile *into, prof_error *err)
{
    struct resolver resolver = {.context = context, .voucher = voucher, .err = err};
    bool ok = true;
    for (size_t i = 0; ok && i < raw->sources.len; i++)
        ok = load_unit(&resolver, &raw->sources.at[i]);
    if (ok && raw->sources.len && !resolver.units.len)
        ok = fail_as(err, PROF_ERROR_NOT_FOUND, "this store has no record of the binary's build");
    for (size_t i = 0; ok && i < resolver.units.len; i++) {
        struct map times = {0};
        ok = fill_unit(&resolver, &resolver.units.at[i], &times);
        map_free(&times);
    }
    struct map counted = {0};
    vec_each (unit, &resolver.units) {
        if (ok)
            ok = merge_unit(&resolver, unit, &counted, into);
        profile_clear(&unit->record);
    }
    map_free(&counted);
    map_free(&resolver.target_keys);
    vec_free(&resolver.units);
    return ok;
}
