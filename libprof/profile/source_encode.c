/* Writing one source. */
#include "profile/source_codec.h"

#include <string.h>

#include "base/path.h"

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
    buf_add_varint(out, function->flags << FUNCTION_FLAGS_SHIFT |
                            (function->position ? HAS_POSITION : 0U) | scope);
    if (scope == SCOPE_NAMED)
        buf_add_cstr(out, function->scope);
    if (function->position)
        buf_add_u32(out, function->position);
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
