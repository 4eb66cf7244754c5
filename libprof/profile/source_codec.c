#include "profile/source_codec.h"

#include <string.h>

#include "base/hash.h"
#include "base/path.h"
#include "profile/graph.h"

/* The low bits of a function's flags say how its scope is stored. */
enum { SCOPE_PUBLIC, SCOPE_SOURCE, SCOPE_NAMED, SCOPE_BITS = 2 };

static void counts_encode(const struct shape *shape, struct buf *out)
{
    const size_t len = shape_offset(&shape->key, COUNTER_KINDS);
    bool counted = false;
    for (size_t slot = 0; shape->counters && slot < len; slot++)
        counted |= shape->counters[slot] != 0;
    buf_add_u8(out, counted);
    for (size_t slot = 0; counted && slot < len; slot++)
        buf_add_varint(out, shape->counters[slot]);
    buf_add_varint(out, shape->values.len);
    uint32_t last = 0;
    vec_each (entry, &shape->values) {
        buf_add_varint(out, entry->slot - last);
        buf_add_varint(out, entry->value);
        buf_add_varint(out, entry->count);
        last = entry->slot;
    }
}

static void shape_encode(const struct source *source, const struct shape *shape, struct buf *out)
{
    buf_add_varint(out, shape->key.checksum);
    buf_add_varint(out, shape->graph_len);
    buf_add(out, shape->graph, shape->graph_len);
    if (!shape->graph_len)
        buf_add_varint(out, shape->key.graph_digest);
    unsigned kinds = 0;
    for (unsigned kind = 0; kind < COUNTER_KINDS; kind++)
        kinds |= shape->key.sizes[kind] ? 1U << kind : 0;
    buf_add_varint(out, kinds);
    for (unsigned kind = 0; kind < COUNTER_KINDS; kind++)
        if (shape->key.sizes[kind])
            buf_add_varint(out, shape->key.sizes[kind]);
    vec_each (context, &shape->contexts) {
        const struct variant *variant = variant_find(source, *context);
        if (variant)
            buf_add_varint(out, (uint64_t)(variant - source->variants.at) + 1);
    }
    buf_add_u8(out, 0);
    counts_encode(shape, out);
}

static void function_encode(const struct source *source, const struct function *function,
                            bool with_idents, struct buf *out)
{
    buf_add_cstr(out, function->name);
    if (!*function->name)
        buf_add_u64(out, function->key);
    const unsigned scope = !function->scope                                        ? SCOPE_PUBLIC
                           : strcmp(function->scope, path_base(source->path)) == 0 ? SCOPE_SOURCE
                                                                                   : SCOPE_NAMED;
    buf_add_varint(out, function->flags << SCOPE_BITS | scope);
    if (scope == SCOPE_NAMED)
        buf_add_cstr(out, function->scope);
    if (with_idents)
        buf_add_varint(out, function->ident);
    buf_add_varint(out, function->shapes.len);
    vec_each (shape, &function->shapes)
        shape_encode(source, shape, out);
}

void source_encode(const struct source *source, bool with_idents, struct buf *out)
{
    buf_add_cstr(out, source->path);
    buf_add_varint(out, source->runs);
    buf_add_varint(out, source->sum_max);
    buf_add_varint(out, source->variants.len);
    vec_each (variant, &source->variants) {
        buf_add_u64(out, variant->context);
        buf_add_cstr(out, variant->spelling);
        buf_add_cstr(out, variant->output);
    }
    buf_add_varint(out, source->functions.len);
    vec_each (function, &source->functions)
        function_encode(source, function, with_idents, out);
}

/* The functions below give false when memory is short, and fail the cursor on bad input. */
struct decoder {
    struct cursor in;
    bool with_idents;
    const char *path;
    VEC(uint64_t) contexts; /* of this file's variants, which shapes name by index */
};

static bool reject(struct decoder *decoder)
{
    decoder->in.failed = true;
    return false;
}

static bool is_site(const struct shape_key *key, uint64_t slot)
{
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; slot -= key->sizes[kind++])
        if (slot < key->sizes[kind])
            return counter_is_site(kind);
    return false;
}

static bool counts_decode(struct decoder *decoder, struct shape *shape)
{
    struct cursor *in = &decoder->in;
    if (cursor_u8(in)) {
        if (shape_offset(&shape->key, COUNTER_KINDS) > cursor_left(in))
            return reject(decoder);
        size_t slot = 0;
        for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
            for (const size_t end = slot + shape->key.sizes[kind]; slot < end; slot++)
                if (!shape_add_counter(shape, kind, slot, cursor_varint(in)))
                    return false;
    }
    uint64_t slot = 0;
    for (size_t left = cursor_count(in); left; left--) {
        slot += cursor_varint(in);
        const uint64_t value = cursor_varint(in), count = cursor_varint(in);
        if (in->failed || !is_site(&shape->key, slot))
            return reject(decoder);
        if (!shape_add_value(shape, (uint32_t)slot, value, count))
            return false;
    }
    return !in->failed;
}

static bool shape_decode(struct decoder *decoder, struct function *function)
{
    struct cursor *in = &decoder->in;
    struct shape_key key = {.checksum = cursor_varint(in)};
    const size_t graph_len = cursor_count(in);
    const uint8_t *graph = cursor_take(in, graph_len);
    key.graph_digest = graph_len ? graph_digest(graph, graph_len) : (uint32_t)cursor_varint(in);
    const uint64_t kinds = cursor_varint(in);
    for (unsigned kind = 0; kind < COUNTER_KINDS; kind++) {
        const uint64_t size = kinds >> kind & 1 ? cursor_varint(in) : 0;
        if (size > SHAPE_MAX_COUNTERS)
            return reject(decoder);
        key.sizes[kind] = (uint32_t)size;
    }
    if (in->failed || kinds >> COUNTER_KINDS)
        return reject(decoder);
    struct shape *shape = shape_put(function, &key);
    if (!shape || !shape_set_graph(shape, graph, graph_len))
        return false;
    for (uint64_t number; (number = cursor_varint(in));) {
        if (number > decoder->contexts.len)
            return reject(decoder);
        if (!shape_add_context(shape, decoder->contexts.at[number - 1]))
            return false;
    }
    return counts_decode(decoder, shape);
}

static bool function_decode(struct decoder *decoder, struct source *source)
{
    struct cursor *in = &decoder->in;
    const char *name = cursor_cstr(in), *scope = NULL;
    const uint64_t key = *name ? hash_str(name) : cursor_u64(in);
    const unsigned flags = (unsigned)cursor_varint(in), stored = flags % (1 << SCOPE_BITS);
    if (stored != SCOPE_PUBLIC)
        scope = stored == SCOPE_SOURCE ? path_base(decoder->path) : cursor_cstr(in);
    struct function *function = in->failed ? NULL : function_put(source, key, name);
    if (!function || !function_describe(function, scope, flags >> SCOPE_BITS))
        return false;
    if (decoder->with_idents)
        function->ident = cursor_varint(in);
    for (size_t left = cursor_count(in); left; left--)
        if (!shape_decode(decoder, function))
            return false;
    return !in->failed;
}

static bool contents_decode(struct decoder *decoder, struct source *source)
{
    struct cursor *in = &decoder->in;
    source->runs = saturating_add(source->runs, cursor_varint(in));
    source->sum_max = saturating_add(source->sum_max, cursor_varint(in));
    for (size_t left = cursor_count(in); left; left--) {
        const uint64_t context = cursor_u64(in);
        const char *spelling = cursor_cstr(in), *output = cursor_cstr(in);
        if (in->failed || !vec_add(&decoder->contexts, context) ||
            !variant_put(source, context, spelling, output))
            return false;
    }
    for (size_t left = cursor_count(in); left; left--)
        if (!function_decode(decoder, source))
            return false;
    return !in->failed;
}

bool source_decode(struct cursor in, uint64_t key, bool with_idents, struct target *into,
                   prof_error *err)
{
    struct decoder decoder = {.in = in, .with_idents = with_idents};
    decoder.path = cursor_cstr(&decoder.in);
    struct source *source = source_put(into, key, decoder.path);
    const bool ok = source && contents_decode(&decoder, source);
    vec_free(&decoder.contexts);
    if (decoder.in.failed || (ok && cursor_left(&decoder.in)))
        return fail_invalid(err, "the data of source '%.200s' is malformed", decoder.path);
    return ok || fail_memory(err);
}
