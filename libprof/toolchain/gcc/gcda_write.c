#include "toolchain/gcc/gcda_write.h"

#include <string.h>

#include "profile/scale.h"
#include "toolchain/gcc/gcov_format.h"

enum {
    MAX_SITE_VALUES = 32,
    /* GCC takes code that ran in fewer than one run in this many for never run. */
    MAX_RUNS = 20,
};

void gcda_fit(struct source *source)
{
    source->runs = source->runs > MAX_RUNS ? MAX_RUNS : source->runs ? source->runs : 1;
    if (source->sum_max <= UINT32_MAX)
        return;
    const double factor = (double)INT32_MAX / (double)source->sum_max;
    source->sum_max = INT32_MAX;
    vec_each (function, &source->functions)
        vec_each (shape, &function->shapes)
            shape_scale(shape, factor);
}

static void add_record(struct buf *out, uint32_t version, uint32_t tag, size_t bytes)
{
    buf_add_u32(out, tag);
    buf_add_u32(out, (uint32_t)(bytes / gcov_length_unit(version)));
}

void gcda_begin(struct buf *out, uint32_t version, uint32_t stamp, const struct source *source)
{
    buf_add_u32(out, GCOV_DATA_MAGIC);
    buf_add_u32(out, version);
    buf_add_u32(out, stamp);
    if (gcov_counts_bytes(version))
        buf_add_u32(out, 0);
    add_record(out, version, GCOV_TAG_SUMMARY, 8);
    buf_add_u32(out, (uint32_t)source->runs);
    buf_add_u32(out, (uint32_t)source->sum_max);
}

static int by_count_descending(const void *left, const void *right)
{
    const struct value_count *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->value, b->value);
}

/* `*next` walks through the shape's values. GCC marks a list that was cut with a negative total. */
static void add_site(struct buf *out, const struct shape *shape, size_t slot, size_t *next)
{
    VEC(struct value_count) values = {0};
    for (; *next < shape->values.len && shape->values.at[*next].slot == slot; ++*next)
        out->failed |= !vec_add(&values, shape->values.at[*next]);
    vec_sort(&values, by_count_descending);
    const uint64_t total = shape->counters ? shape->counters[slot] : 0;
    buf_add_u64(out, values.len > MAX_SITE_VALUES ? -total : total);
    if (values.len > MAX_SITE_VALUES)
        values.len = MAX_SITE_VALUES;
    buf_add_u64(out, values.len);
    vec_each (entry, &values) {
        buf_add_u64(out, entry->value);
        buf_add_u64(out, entry->count);
    }
    vec_free(&values);
}

void gcda_add_function(struct buf *out, uint32_t version, uint32_t ident,
                       uint32_t position_checksum, const struct shape *shape)
{
    add_record(out, version, GCOV_TAG_FUNCTION, 12);
    buf_add_u32(out, ident);
    buf_add_u32(out, position_checksum);
    buf_add_u32(out, (uint32_t)shape->key.checksum);
    struct buf counters = {0};
    size_t slot = 0, next_value = 0;
    for (enum counter_kind kind = 0; kind <= COUNTER_PATH; kind++) {
        buf_clear(&counters);
        for (const size_t end = slot + shape->key.sizes[kind]; slot < end; slot++) {
            if (counter_is_site(kind))
                add_site(&counters, shape, slot, &next_value);
            else
                buf_add_u64(&counters, shape->counters ? shape->counters[slot] : 0);
        }
        if (counters.len) {
            add_record(out, version, GCOV_TAG_COUNTERS(kind), counters.len);
            buf_add(out, counters.data, counters.len);
        }
    }
    out->failed |= counters.failed;
    buf_free(&counters);
}

void gcda_end(struct buf *out)
{
    buf_add_u32(out, 0);
}
