/* Reading one source. A survey goes through the same steps, with more checks and perhaps no tree.
 */
#include <inttypes.h>

#include "base/hash.h"
#include "base/path.h"
#include "profile/graph.h"
#include "profile/plausible.h"
#include "profile/source_codec.h"

/*
 * The functions below give false when memory is short, and fail the cursor on bad input. All lists
 * must be sorted, or inserting their items would take quadratic time.
 */
struct decoder {
    struct cursor in;
    bool with_idents;
    const char *path;
    VEC(uint64_t) contexts; /* of this file's variants, which shapes name by index */
    struct survey *survey;  /* NULL unless surveying */
    const char *name;       /* of the function being read */
    bool counted;           /* some shape has counts */
    uint64_t absurd;        /* the count that a survey stopped at */
};

static bool reject(struct decoder *decoder)
{
    decoder->in.failed = true;
    return false;
}

static bool is_plausible(struct decoder *decoder, uint64_t count, uint64_t limit)
{
    if (count <= limit || !decoder->survey)
        return true;
    decoder->absurd = count;
    return reject(decoder);
}

static size_t item_count(struct decoder *decoder)
{
    const size_t count = cursor_count(&decoder->in);
    if (decoder->survey)
        decoder->survey->items += count;
    return count;
}

static bool kind_decode(struct decoder *decoder, enum counter_kind kind, size_t slot, size_t end,
                        struct shape *shape)
{
    const uint64_t limit = plausible_limit(kind);
    uint64_t sum = 0;
    for (; slot < end; slot++) {
        const uint64_t value = cursor_varint(&decoder->in);
        if (!is_plausible(decoder, value, limit) ||
            (shape && value && !shape_add_counter(shape, kind, slot, value)))
            return false;
        sum = saturating_add(sum, value);
    }
    if (decoder->survey && kind == COUNTER_EDGE)
        decoder->survey->total = saturating_add(decoder->survey->total, sum);
    return true;
}

static bool counters_decode(struct decoder *decoder, const struct shape_key *key,
                            struct shape *shape)
{
    if (shape_offset(key, COUNTER_KINDS) > cursor_left(&decoder->in))
        return reject(decoder);
    decoder->counted = true;
    size_t slot = 0;
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; slot += key->sizes[kind++])
        if (key->sizes[kind] && !kind_decode(decoder, kind, slot, slot + key->sizes[kind], shape))
            return false;
    return true;
}

static bool values_decode(struct decoder *decoder, const struct shape_key *key, struct shape *shape)
{
    struct cursor *in = &decoder->in;
    uint64_t slot = 0, last = 0;
    for (uint64_t i = 0, len = cursor_varint(in); i < len; i++) {
        const uint64_t step = cursor_varint(in), value = cursor_varint(in),
                       count = cursor_varint(in);
        slot = saturating_add(slot, step);
        if (in->failed || !counter_is_site(shape_kind_at(key, slot)) ||
            (i && !step && value <= last))
            return reject(decoder);
        if (!is_plausible(decoder, count, PLAUSIBLE_COUNT) ||
            (shape && !shape_add_value(shape, (uint32_t)slot, value, count)))
            return false;
        last = value;
        decoder->counted = true;
    }
    return !in->failed;
}

static bool contexts_decode(struct decoder *decoder, struct shape *shape)
{
    for (uint64_t last = 0, index; (index = cursor_varint(&decoder->in)); last = index) {
        if (index <= last || index > decoder->contexts.len)
            return reject(decoder);
        if (shape && !shape_add_context(shape, decoder->contexts.at[index - 1]))
            return false;
    }
    return true;
}

static bool sizes_decode(struct decoder *decoder, struct shape_key *key)
{
    uint64_t kinds = cursor_varint(&decoder->in), room = SHAPE_MAX_COUNTERS;
    if (kinds >> COUNTER_KINDS)
        return reject(decoder);
    for (; kinds; kinds &= kinds - 1) {
        const uint64_t size = cursor_varint(&decoder->in);
        if (size > room)
            return reject(decoder);
        key->sizes[__builtin_ctzll(kinds)] = (uint32_t)size;
        room -= size;
    }
    return !decoder->in.failed;
}

/* `before` is the function's previous shape, or NULL. */
static bool shape_decode(struct decoder *decoder, struct function *function,
                         const struct shape_key *before, struct shape_key *key)
{
    struct cursor *in = &decoder->in;
    *key = (struct shape_key){.checksum = cursor_varint(in)};
    const size_t graph_len = cursor_count(in);
    const uint8_t *graph = cursor_take(in, graph_len);
    key->graph_digest = graph_len ? graph_digest(graph, graph_len) : (uint32_t)cursor_varint(in);
    if (!sizes_decode(decoder, key) || (before && shape_key_order(before, key) >= 0))
        return reject(decoder);
    struct shape *shape = function ? shape_put(function, key) : NULL;
    if (function && (!shape || !shape_set_graph(shape, graph, graph_len)))
        return false;
    return contexts_decode(decoder, shape) &&
           (!cursor_varint(in) || counters_decode(decoder, key, shape)) &&
           values_decode(decoder, key, shape);
}

static bool shapes_decode(struct decoder *decoder, struct function *function)
{
    struct shape_key keys[2];
    for (size_t i = 0, len = item_count(decoder); i < len; i++)
        if (!shape_decode(decoder, function, i ? &keys[(i - 1) % 2] : NULL, &keys[i % 2]))
            return false;
    return !decoder->in.failed;
}

static bool function_decode(struct decoder *decoder, struct source *source, uint64_t *key)
{
    struct cursor *in = &decoder->in;
    const char *name = decoder->name = cursor_cstr(in), *scope = NULL;
    *key = *name ? hash_str(name) : cursor_u64(in);
    const unsigned flags = (unsigned)cursor_varint(in), stored = flags & SCOPE_MASK;
    if (stored != SCOPE_PUBLIC)
        scope = stored == SCOPE_SOURCE ? path_base(decoder->path) : cursor_cstr(in);
    const uint32_t position = flags & HAS_POSITION ? cursor_u32(in) : 0;
    const uint64_t ident = decoder->with_idents ? cursor_varint(in) : 0;
    if (in->failed || !source)
        return !in->failed && shapes_decode(decoder, NULL);
    struct function *function = function_put(source, *key, name);
    if (!function || !function_describe(function, scope, flags >> FUNCTION_FLAGS_SHIFT))
        return false;
    function_place(function, position);
    if (decoder->with_idents)
        function->ident = ident;
    return shapes_decode(decoder, function);
}

static bool variants_decode(struct decoder *decoder, struct source *source)
{
    struct cursor *in = &decoder->in;
    for (size_t i = 0, len = item_count(decoder); i < len; i++) {
        const uint64_t context = cursor_u64(in);
        const char *spelling = cursor_cstr(in), *output = cursor_cstr(in);
        if (in->failed || (i && context <= decoder->contexts.at[i - 1]))
            return reject(decoder);
        if (!vec_add(&decoder->contexts, context) ||
            (source && !variant_put(source, context, spelling, output)))
            return false;
    }
    return true;
}

static bool runs_decode(struct decoder *decoder, struct source *source)
{
    const uint64_t runs = cursor_varint(&decoder->in), sum_max = cursor_varint(&decoder->in);
    if (source) {
        source->runs = saturating_add(source->runs, runs);
        source->sum_max = saturating_add(source->sum_max, sum_max);
    }
    return is_plausible(decoder, runs > sum_max ? runs : sum_max, PLAUSIBLE_COUNT);
}

static bool contents_decode(struct decoder *decoder, struct source *source)
{
    if (!variants_decode(decoder, source))
        return false;
    uint64_t key = 0;
    for (size_t i = 0, len = item_count(decoder); i < len; i++) {
        const uint64_t last = key;
        if (!function_decode(decoder, source, &key))
            return false;
        if (i && key <= last)
            return reject(decoder);
    }
    return !decoder->in.failed;
}

/* Most sources of a large program never ran. Those are alike in many files, and add nothing twice.
 */
static bool contents_survey(struct decoder *decoder, uint64_t identity, struct source *source)
{
    struct survey *survey = decoder->survey;
    struct cursor *in = &decoder->in;
    if (!survey->idle)
        return contents_decode(decoder, source);
    const uint64_t content = hash_and_u64(identity, hash_bytes(in->at, cursor_left(in)));
    const uint64_t *known_items = map_get(survey->idle, content), items_before = survey->items;
    if (known_items) {
        survey->items += *known_items;
        in->at = in->end;
        return true;
    }
    return contents_decode(decoder, source) &&
           (decoder->counted || cursor_left(in) ||
            map_set(survey->idle, content, survey->items - items_before));
}

static bool conclude(struct decoder *decoder, bool ok, prof_error *err)
{
    vec_free(&decoder->contexts);
    if (decoder->absurd)
        return fail_invalid(err, "%.200s has an absurd count, %" PRIu64,
                            decoder->name ? decoder->name : decoder->path, decoder->absurd);
    if (decoder->in.failed || (ok && cursor_left(&decoder->in)))
        return fail_invalid(err, "the data of source '%.200s' is malformed", decoder->path);
    return ok || fail_memory(err);
}

bool source_decode(struct cursor in, uint64_t key, bool with_idents, struct target *into,
                   prof_error *err)
{
    struct decoder decoder = {.in = in, .with_idents = with_idents};
    decoder.path = cursor_cstr(&decoder.in);
    struct source *source = source_put(into, key, decoder.path);
    return conclude(&decoder,
                    source && runs_decode(&decoder, source) && contents_decode(&decoder, source),
                    err);
}

bool source_survey(struct cursor in, uint64_t key, bool with_idents, struct survey *survey,
                   prof_error *err)
{
    struct decoder decoder = {.in = in, .with_idents = with_idents, .survey = survey};
    decoder.path = cursor_cstr(&decoder.in);
    struct source *source = survey->into ? source_put(survey->into, key, decoder.path) : NULL;
    const uint64_t identity =
        hash_and_str(hash_and_u64(survey->target, key) + with_idents, decoder.path);
    return conclude(&decoder,
                    (source || !survey->into) && runs_decode(&decoder, source) &&
                        contents_survey(&decoder, identity, source),
                    err);
}
