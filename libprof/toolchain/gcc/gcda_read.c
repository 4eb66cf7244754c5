#include "toolchain/gcc/gcda_read.h"

#include <byteswap.h>

#include "runtime/format.h"
#include "toolchain/gcc/gcov_format.h"

enum { COUNTER_BYTES = 8, SITE_BYTES = 2 * COUNTER_BYTES };

struct gcda_record {
    uint32_t ident, position;
    struct shape_key key;
    struct cursor counters[COUNTER_KINDS]; /* empty where all are zero */
};

struct gcda_reader {
    uint32_t version;
    VEC(struct gcda_record) records;
    struct gcda_record *current; /* NULL after a function whose code is in another object */
    prof_error *err;
};

static uint32_t magic_of(const void *data, size_t len)
{
    struct cursor in = cursor_over(data, len);
    return cursor_u32(&in);
}

bool gcda_has_magic(const void *data, size_t len)
{
    const uint32_t magic = magic_of(data, len);
    return magic == GCOV_DATA_MAGIC || magic == bswap_32(GCOV_DATA_MAGIC);
}

static bool fail_damaged(prof_error *err)
{
    return fail_invalid(err, "the .gcda file is truncated or damaged");
}

static bool begin_function(struct gcda_reader *reader, struct cursor *in)
{
    reader->current = NULL;
    if (!cursor_left(in))
        return true;
    if (reader->records.len == GCDA_MAX_FUNCTIONS)
        return fail_invalid(reader->err, "more than %d functions", GCDA_MAX_FUNCTIONS);
    struct gcda_record *record = reader->current = vec_push(&reader->records);
    if (!record)
        return fail_memory(reader->err);
    record->ident = cursor_u32(in);
    record->position = cursor_u32(in);
    record->key.checksum = cursor_u32(in);
    return true;
}

/* A site is its total, the length of its list, and that many pairs of a value and a count. */
static uint64_t count_sites(struct cursor *in)
{
    uint64_t sites = 0;
    for (; cursor_left(in) && !in->failed; sites++) {
        cursor_u64(in);
        const uint64_t pairs = cursor_u64(in);
        cursor_take(in, pairs > GCDA_MAX_SITE_VALUES ? SIZE_MAX : (size_t)pairs * SITE_BYTES);
    }
    return sites;
}

/* Counters that are all zero are left out, and their length is given as negative. */
static bool list_counters(struct gcda_reader *reader, enum counter_kind kind, struct cursor *in)
{
    const uint32_t length = cursor_u32(in);
    const bool zeros = length > INT32_MAX;
    const uint64_t bytes = (uint64_t)(zeros ? -length : length) * gcov_length_unit(reader->version);
    struct gcda_record *record = reader->current;
    if (!record || record->key.sizes[kind] || bytes % COUNTER_BYTES ||
        (!zeros && bytes > cursor_left(in)))
        return fail_damaged(reader->err);
    struct cursor counters = record->counters[kind] = cursor_split(in, zeros ? 0 : (size_t)bytes);
    const uint64_t size = !counter_is_site(kind) ? bytes / COUNTER_BYTES
                          : zeros                ? bytes / SITE_BYTES
                                                 : count_sites(&counters);
    if (size + shape_offset(&record->key, COUNTER_KINDS) > SHAPE_MAX_COUNTERS)
        return fail_invalid(reader->err, "a function has more than %d counters",
                            SHAPE_MAX_COUNTERS);
    record->key.sizes[kind] = (uint32_t)size;
    return !counters.failed || fail_damaged(reader->err);
}

static enum counter_kind kind_of(uint32_t tag)
{
    for (enum counter_kind kind = 0; kind <= COUNTER_PATH; kind++)
        if (tag == GCOV_TAG_COUNTERS(kind))
            return kind;
    return COUNTER_KINDS;
}

/* A whole file has a summary, and ends in a zero word. */
static bool list_records(struct gcda_reader *reader, struct cursor *in, struct source *raw)
{
    bool summed = false;
    for (uint32_t tag; (tag = cursor_u32(in));) {
        if (kind_of(tag) != COUNTER_KINDS) {
            if (!list_counters(reader, kind_of(tag), in))
                return false;
            continue;
        }
        struct cursor record = cursor_split(in, cursor_u32(in) * gcov_length_unit(reader->version));
        if (tag == GCOV_TAG_FUNCTION && !begin_function(reader, &record))
            return false;
        if (tag == GCOV_TAG_SUMMARY) {
            raw->runs = cursor_u32(&record);
            raw->sum_max = cursor_u32(&record);
            summed = true;
        }
        in->failed |= record.failed;
    }
    return (summed && !in->failed && !cursor_left(in)) || fail_damaged(reader->err);
}

/* GCC negates the total of a list from which it has dropped values. */
static bool add_site(struct shape *shape, enum counter_kind kind, size_t slot, struct cursor *in)
{
    const uint64_t total = cursor_u64(in);
    bool ok = shape_add_counter(shape, kind, slot, total > INT64_MAX ? -total : total);
    for (uint64_t pairs = cursor_u64(in); ok && pairs; pairs--) {
        const uint64_t value = cursor_u64(in), count = cursor_u64(in);
        ok = count > INT64_MAX || shape_add_value(shape, (uint32_t)slot, value, count);
    }
    return ok;
}

static bool add_function(struct source *raw, struct gcda_record *record)
{
    struct function *function = function_put(raw, record->ident, "");
    struct shape *shape = function ? shape_put(function, &record->key) : NULL;
    bool ok = shape != NULL;
    if (ok)
        function->position = record->position;
    for (enum counter_kind kind = 0; ok && kind < COUNTER_KINDS; kind++) {
        struct cursor *in = &record->counters[kind];
        for (size_t slot = shape_offset(&record->key, kind); ok && cursor_left(in); slot++)
            ok = counter_is_site(kind) ? add_site(shape, kind, slot, in)
                                       : shape_add_counter(shape, kind, slot, cursor_u64(in));
    }
    return ok;
}

static int by_ident(const void *left, const void *right)
{
    const struct gcda_record *a = left, *b = right;
    return a->ident != b->ident ? ORDER(a->ident, b->ident) : shape_key_order(&a->key, &b->key);
}

static bool check_header(const void *data, size_t len, uint32_t version, prof_error *err)
{
    if (!gcda_has_magic(data, len))
        return fail_invalid(err, "not a .gcda file");
    if (magic_of(data, len) != GCOV_DATA_MAGIC)
        return fail_invalid(err, "the .gcda files of big-endian machines cannot be read");
    if (len > GCDA_MAX_BYTES)
        return fail_invalid(err, "larger than the limit of %d bytes", GCDA_MAX_BYTES);
    if (!version)
        return fail_damaged(err);
    return (gcov_major(version) >= HOOK_GCC_OLDEST && gcov_major(version) <= HOOK_GCC_NEWEST) ||
           fail_invalid(err, "not written by GCC %d to %d", HOOK_GCC_OLDEST, HOOK_GCC_NEWEST);
}

bool gcda_decode(const void *data, size_t len, unsigned *major, struct source *raw, prof_error *err)
{
    struct cursor in = cursor_over(data, len);
    struct gcda_reader reader = {gcov_read_header(&in, GCOV_DATA_MAGIC), .err = err};
    bool ok = check_header(data, len, reader.version, err) && list_records(&reader, &in, raw);
    *major = gcov_major(reader.version);
    vec_sort(&reader.records, by_ident);
    vec_each (record, &reader.records)
        if (ok && !add_function(raw, record))
            ok = fail_memory(err);
    vec_free(&reader.records);
    return ok;
}
