#include "match/resolve.h"

#include "base/fs.h"
#include "profile/merge.h"
#include "record/units.h"

struct unit {
    const struct source *raw;
    struct profile record;
};

struct resolver {
    const struct run_context *context;
    const struct voucher *voucher;
    VEC(struct unit) units;
    struct map target_keys; /* by ident, over the whole binary */
    prof_error *err;
};

static struct target *unit_target(const struct unit *unit)
{
    return unit->record.targets.at;
}

static bool load_unit(struct resolver *resolver, const struct source *raw)
{
    const struct path path = unit_path(resolver->context->records_dir, raw->key);
    if (!fs_exists(path.s))
        return true;
    struct unit *unit = vec_push(&resolver->units);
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

/* Adds the functions that only the linked binary could name to the unit's first source. */
static bool add_unlisted(struct resolver *resolver, const struct unit *unit)
{
    struct map listed = {0};
    bool ok = true;
    vec_each (source, &unit_target(unit)->sources)
        vec_each (function, &source->functions)
            ok = ok && map_put(&listed, function->ident);
    struct source *source = unit_target(unit)->sources.at;
    vec_each (raw, &unit->raw->functions) {
        const bool unlisted = ok && raw->shapes.len && !map_get(&listed, raw->key);
        const char *name = unlisted ? vouch(resolver, raw->key, raw->shapes.at) : NULL;
        if (!name || !*name || function_find(source, hash_str(name)))
            continue;
        struct function *function = function_put(source, hash_str(name), name);
        struct shape *shape = function ? shape_put(function, &raw->shapes.at->key) : NULL;
        ok = shape &&
             (!source->variants.len || shape_add_context(shape, source->variants.at->context));
        if (ok) {
            function->ident = raw->key;
            function->flags = FUNCTION_SHARED | FUNCTION_UNLISTED;
        }
    }
    map_free(&listed);
    return ok || fail_memory(resolver->err);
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

static bool fill_unit(struct resolver *resolver, const struct unit *unit)
{
    /* Two sources of one compile may both hold an inline function; its counts go to the first. */
    struct map filled = {0};
    bool ok = add_unlisted(resolver, unit);
    vec_each (source, &unit_target(unit)->sources) {
        vec_each (function, &source->functions) {
            const struct function *raw = function_find(unit->raw, function->ident);
            if (!ok || !raw || !raw->shapes.len || map_get(&filled, function->ident))
                continue;
            ok = map_put(&filled, function->ident) || fail_memory(resolver->err);
            ok = ok && add_counts(resolver, function, raw_shape_for(function, raw));
        }
    }
    map_free(&filled);
    return ok;
}

/* A source that the binary holds twice still ran only once. */
static bool merge_unit(const struct resolver *resolver, const struct unit *unit,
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
    vec_each (source, &raw->sources)
        ok = ok && load_unit(&resolver, source);
    if (ok && raw->sources.len && !resolver.units.len)
        ok = fail_as(err, PROF_ERROR_NOT_FOUND, "this store has no record of the binary's build");
    vec_each (unit, &resolver.units)
        ok = ok && fill_unit(&resolver, unit);
    struct map counted = {0};
    vec_each (unit, &resolver.units) {
        ok = ok && merge_unit(&resolver, unit, &counted, into);
        profile_clear(&unit->record);
    }
    map_free(&counted);
    map_free(&resolver.target_keys);
    vec_free(&resolver.units);
    return ok;
}
