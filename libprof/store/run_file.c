#include "store/run_file.h"

#include <errno.h>
#include <string.h>

#include "base/hash.h"
#include "profile/trim.h"
#include "runtime/save.h"

_Static_assert((int)RUN_KINDS == COUNTER_KINDS && (int)RUN_CALL == COUNTER_CALL &&
                   (int)RUN_FIRST_RUN == COUNTER_FIRST_RUN,
               "the runtime numbers the kinds as the profile does");

enum { MAX_FUNCTIONS = 1 << 22 };

struct listed_function {
    uint64_t unit, ident;
    struct shape_key key;
    uint64_t first_slot;
    struct run_reader entries; /* of the merged record; those in this function's slots */
};

struct run_layout {
    VEC(struct listed_function) functions;
    struct map ident_of_entry;
    uint64_t slots;
};

static bool read_function(struct run_reader *in, uint64_t kinds, uint64_t unit,
                          struct run_layout *layout, prof_error *err)
{
    struct listed_function function = {.unit = unit, .first_slot = layout->slots};
    function.ident = run_get_varint(in);
    function.key.checksum = run_get_varint(in);
    const uint64_t entry = run_get_varint(in);
    for (unsigned kind = 0; kind < COUNTER_KINDS; kind++) {
        const uint64_t size = kinds >> kind & 1 ? run_get_varint(in) : 0;
        function.key.sizes[kind] = (uint32_t)size;
        layout->slots = saturating_add(layout->slots, size);
    }
    if (kinds >> COUNTER_KINDS)
        return fail_invalid(err, "a function has counters of an unknown kind");
    if (layout->slots - function.first_slot > SHAPE_MAX_COUNTERS)
        return fail_invalid(err, "a function has more than %d counters", SHAPE_MAX_COUNTERS);
    if (layout->functions.len == MAX_FUNCTIONS)
        return fail_invalid(err, "more than %d functions", MAX_FUNCTIONS);
    return (vec_add(&layout->functions, function) &&
            (!entry || map_set(&layout->ident_of_entry, entry, function.ident))) ||
           fail_memory(err);
}

static bool read_layout(const struct run_header *header, struct run_layout *layout, prof_error *err)
{
    const uint8_t *start = (const uint8_t *)(header + 1);
    const size_t size = le32_get(header->layout_size);
    struct run_reader in = {.at = start, .end = start + size};
    in.damaged = run_checksum(0, start, size) != le64_get(header->layout_checksum);
    for (uint64_t unit = 0; in.at < in.end && !in.damaged;) {
        const uint64_t tag = run_get_varint(&in);
        if (!tag)
            unit = run_get_varint(&in);
        else if (!read_function(&in, tag - 1, unit, layout, err))
            return false;
    }
    return (!in.damaged && layout->slots == le32_get(header->slots)) ||
           fail_invalid(err, "the list of functions is damaged");
}

static void share_out_entries(struct run_layout *layout, const struct run_record *merged)
{
    struct run_reader in = run_entries_of(merged);
    vec_each (function, &layout->functions) {
        const uint64_t end = function->first_slot + shape_offset(&function->key, COUNTER_KINDS);
        function->entries = in;
        struct run_entry entry;
        for (struct run_reader ahead = in; run_get_entry(&ahead, end, &entry);)
            in = ahead;
        function->entries.end = in.at;
    }
}

static bool add_sample(struct shape *shape, enum counter_kind kind, size_t slot,
                       const struct run_entry *entry, const struct run_layout *layout)
{
    const uint64_t *value = &entry->value;
    if (kind == COUNTER_CALL && layout->ident_of_entry.len)
        value = map_get(&layout->ident_of_entry, entry->value);
    return !value || shape_add_value(shape, (uint32_t)slot, *value, entry->amount);
}

static bool add_function(struct target *raw, struct listed_function *listed,
                         const struct run_layout *layout, prof_error *err)
{
    struct source *source = source_put(raw, listed->unit, "");
    struct function *function = source ? function_put(source, listed->ident, "") : NULL;
    struct shape *shape = function ? shape_put(function, &listed->key) : NULL;
    if (!shape)
        return fail_memory(err);
    enum counter_kind kind = COUNTER_EDGE;
    size_t kind_end = listed->key.sizes[kind];
    for (struct run_entry entry; run_get_entry(&listed->entries, layout->slots, &entry);) {
        const size_t slot = (size_t)(entry.slot - listed->first_slot);
        while (slot >= kind_end)
            kind_end += listed->key.sizes[++kind];
        const bool is_sample = entry.rule == RUN_SAMPLE;
        if (is_sample ? !counter_is_site(kind) : entry.rule != run_rule_of((enum run_kind)kind))
            return fail_invalid(err, "a record does not fit the list of functions");
        if (is_sample ? !add_sample(shape, kind, slot, &entry, layout)
                      : !shape_add_counter(shape, kind, slot, entry.amount))
            return fail_memory(err);
    }
    return true;
}

static int profile_order(const void *first, const void *second)
{
    const struct listed_function *a = first, *b = second;
    return a->unit != b->unit     ? ORDER(a->unit, b->unit)
           : a->ident != b->ident ? ORDER(a->ident, b->ident)
                                  : shape_key_order(&a->key, &b->key);
}

static struct run_scan records_of(const struct run_header *header, size_t len)
{
    return (struct run_scan){
        .at = (const uint8_t *)(header + 1) + le32_get(header->layout_size),
        .end = (const uint8_t *)header + len,
        .origin = le64_get(header->origin),
    };
}

/* Lists the functions, each with its entries in `merged`. */
static bool merge_records(const struct run_header *header, size_t len, struct run_layout *layout,
                          struct space *merged, prof_error *err)
{
    if (!read_layout(header, layout, err))
        return false;
    errno = 0;
    if (!compact_records(records_of(header, len), layout->slots, merged))
        return errno == ENOMEM ? fail_memory(err) : fail_invalid(err, "a record is malformed");
    share_out_entries(layout, record_in(merged));
    return true;
}

static void layout_clear(struct run_layout *layout)
{
    map_free(&layout->ident_of_entry);
    vec_free(&layout->functions);
}

static bool decode_counts(const struct run_header *header, size_t len, struct target *raw,
                          prof_error *err)
{
    struct run_layout layout = {0};
    struct space merged = {0};
    bool ok = merge_records(header, len, &layout, &merged, err);
    /* The target takes them fastest in its own order. */
    vec_sort(&layout.functions, profile_order);
    for (size_t i = 0; ok && i < layout.functions.len; i++)
        ok = add_function(raw, &layout.functions.at[i], &layout, err);
    space_release(&merged);
    layout_clear(&layout);
    return ok;
}

static bool check_header(const struct run_header *header, size_t len, prof_error *err)
{
    if (len < offsetof(struct run_header, layout_size) ||
        memcmp(header->magic, RUN_MAGIC, sizeof RUN_MAGIC) != 0)
        return fail_invalid(err, "not a run file");
    if (le32_get(header->version) != RUN_VERSION)
        return fail_invalid(err, "a run file of version %u; this profctl reads version %d",
                            le32_get(header->version), RUN_VERSION);
    if (len > RUN_MAX_FILE_SIZE)
        return fail_invalid(err, "larger than %d MiB", RUN_MAX_FILE_SIZE >> 20);
    if (len < sizeof *header || le32_get(header->layout_size) > len - sizeof *header)
        return fail_invalid(err, "cut short");
    if (le64_get(header->checksum) != run_header_checksum(header))
        return fail_invalid(err, "the header is damaged");
    return le32_get(header->slots) <= RUN_MAX_SLOTS ||
           fail_invalid(err, "more than %d counters", RUN_MAX_SLOTS);
}

bool run_file_decode(const void *data, size_t len, struct run_summary *summary, struct target *raw,
                     prof_error *err)
{
    const struct run_header *header = data;
    if (!check_header(header, len, err))
        return false;
    struct run_scan scan = records_of(header, len);
    while (run_next_record(&scan))
        continue;
    if (scan.gave_up)
        return fail_invalid(err, "too many damaged records");
    *summary = (struct run_summary){
        .package = le64_get(header->package),
        .origin = {scan.origin, scan.saves, header->repeats_runs ? 0 : scan.runs,
                   le64_get(header->binary)},
        .runs = scan.runs,
        .sum_max = scan.sum_max,
        .torn = scan.torn,
    };
    memcpy(summary->family, header->family, sizeof header->family);
    memcpy(summary->name, header->name, sizeof header->name - 1);
    memcpy(summary->package_name, header->package_name, sizeof header->package_name - 1);
    return !raw || decode_counts(header, len, raw, err);
}

static void add_public_entries(struct run_layout *layout, struct buf *out)
{
    uint8_t bytes[RUN_MAX_ENTRY_SIZE];
    struct run_writer writer = {.end = bytes + sizeof bytes};
    vec_each (function, &layout->functions) {
        for (struct run_entry entry; run_get_entry(&function->entries, layout->slots, &entry);) {
            if (counter_is_private(
                    shape_kind_at(&function->key, entry.slot - function->first_slot)))
                continue;
            writer.at = bytes;
            run_put_entry(&writer, entry);
            buf_add(out, bytes, (size_t)(writer.at - bytes));
        }
    }
}

void run_file_seal(void *data, size_t len)
{
    struct run_header *header = data;
    struct run_record *record = (struct run_record *)records_of(header, len).at;
    record->size = le32_of((uint32_t)((uint8_t *)header + len - (uint8_t *)(record + 1)));
    record_seal(record, header->origin);
    header->merged_size = le32_of((uint32_t)len);
    header->checksum = le64_of(run_header_checksum(header));
}

bool run_file_pack(const void *data, size_t len, bool is_public, struct buf *out, prof_error *err)
{
    const struct run_header *header = data;
    struct run_layout layout = {0};
    struct space merged = {0};
    const size_t start = out->len;
    bool ok = check_header(header, len, err) && merge_records(header, len, &layout, &merged, err);
    if (ok) {
        const struct run_record *record = record_in(&merged);
        buf_add(out, header, sizeof *header + le32_get(header->layout_size));
        buf_add(out, record, is_public ? sizeof *record : record_size(record));
        if (is_public)
            add_public_entries(&layout, out);
        ok = !out->failed || fail_memory(err);
    }
    if (ok)
        run_file_seal(out->data + start, out->len - start);
    space_release(&merged);
    layout_clear(&layout);
    return ok;
}

bool run_file_list_kinds(const void *data, struct buf *kinds)
{
    struct run_layout layout = {0};
    const bool is_sound = read_layout(data, &layout, NULL);
    for (size_t i = 0; is_sound && i < layout.functions.len; i++)
        for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
            for (uint32_t left = layout.functions.at[i].key.sizes[kind]; left; left--)
                buf_add_u8(kinds, (uint8_t)kind);
    layout_clear(&layout);
    return is_sound && !kinds->failed;
}
