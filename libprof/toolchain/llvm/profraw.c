/* A .profraw file: for each binary of a process, a header and a copy of its profile sections. */
#include "toolchain/llvm/counts.h"

#define MAGIC_64 UINT64_C(0xff6c70726f667281)
#define MAGIC_32 UINT64_C(0xff6c70726f665281)
#define VARIANT_TIMESTAMPS (UINT64_C(1) << 63)

struct raw_binary {
    struct llvm_abi abi;
    struct llvm_fields fields;
    uint32_t version;
    uint64_t counters_delta; /* from the first record to the first counter, in memory */
    struct cursor records, counters, names;
};

static bool read_magic(struct cursor in, struct llvm_abi *abi)
{
    const uint64_t magic = cursor_u64(&in), swapped = __builtin_bswap64(magic);
    abi->big_endian = swapped == MAGIC_64 || swapped == MAGIC_32;
    abi->word = magic == MAGIC_32 || swapped == MAGIC_32 ? 4 : 8;
    return abi->big_endian || magic == MAGIC_64 || magic == MAGIC_32;
}

bool llvm_is_profraw(const void *data, size_t len)
{
    struct llvm_abi abi;
    return read_magic(cursor_over(data, len), &abi);
}

/* A field of the header that versions before `since` lack. */
static uint64_t field(const struct raw_binary *binary, struct cursor *in, uint32_t since)
{
    return binary->version >= since ? llvm_take(binary->abi, in, 8) : 0;
}

static struct cursor section(struct cursor *in, uint64_t count, size_t size)
{
    in->failed |= count > cursor_left(in) / size;
    return cursor_split(in, in->failed ? 0 : (size_t)count * size);
}

static struct cursor padded_section(struct cursor *in, uint64_t count, size_t size)
{
    const struct cursor part = section(in, count, size);
    cursor_take(in, -cursor_left(&part) % 8);
    return part;
}

/* Leaves `in` at the sampled values. */
static void split_sections(struct raw_binary *binary, struct cursor *in)
{
    const uint64_t ids = field(binary, in, 8), records = field(binary, in, 8);
    const uint64_t padding = field(binary, in, 8), counters = field(binary, in, 8);
    uint64_t unread = field(binary, in, 8);
    unread = saturating_add(unread, field(binary, in, 9)); /* bitmaps, and their padding */
    unread = saturating_add(unread, field(binary, in, 9));
    const uint64_t device_counters = field(binary, in, 11);
    unread = saturating_add(unread, field(binary, in, 11));
    field(binary, in, 11); /* these unnamed ones are addresses */
    const uint64_t names = field(binary, in, 8);
    binary->counters_delta = field(binary, in, 8);
    field(binary, in, 9);
    field(binary, in, 8);
    const uint64_t vtables = field(binary, in, 10), vtable_names = field(binary, in, 10);
    field(binary, in, 8); /* the last kind of value */

    section(in, ids, 1);
    binary->records = section(in, records, binary->fields.size);
    section(in, padding, 1);
    binary->counters = section(in, counters, 8);
    section(in, unread, 1);
    section(in, device_counters, 8);
    binary->names = padded_section(in, names, 1);
    padded_section(in, vtables, 8 + 2 * binary->abi.word);
    padded_section(in, vtable_names, 1);
}

static bool has_sites(const struct raw_binary *binary, const uint8_t *record)
{
    return llvm_load(binary->abi, record + binary->fields.sites, binary->version >= 10 ? 6 : 4);
}

static struct cursor counters_of(const struct raw_binary *binary, const uint8_t *record,
                                 uint32_t count)
{
    uint64_t offset = llvm_load(binary->abi, record + binary->fields.counters, binary->abi.word) +
                      (uint64_t)(record - binary->records.at) - binary->counters_delta;
    struct cursor counters = binary->counters;
    section(&counters, binary->abi.word == 4 ? (uint32_t)offset : offset, 1);
    struct cursor own = section(&counters, count, 8);
    own.failed |= counters.failed;
    return own;
}

static bool list_addresses(const struct raw_binary *binary, struct map *name_hashes)
{
    const struct llvm_abi abi = binary->abi;
    for (const uint8_t *at = binary->records.at; at < binary->records.end;
         at += binary->fields.size) {
        const uint64_t address = llvm_load(abi, at + binary->fields.function, abi.word);
        if (address && !map_set(name_hashes, address, llvm_load(abi, at, 8)))
            return false;
    }
    return true;
}

static bool read_functions(const struct raw_binary *binary, struct cursor *values,
                           struct llvm_counts *counts, prof_error *err)
{
    struct map name_hashes = {0};
    bool ok = list_addresses(binary, &name_hashes) || fail_memory(err);
    /* Records rarely share counters; many that did would let a small file cost much work. */
    uint64_t allowance = cursor_left(&binary->counters) / 8 * 4;
    for (const uint8_t *at = binary->records.at; ok && at < binary->records.end;
         at += binary->fields.size) {
        struct llvm_stored_function stored = {
            .abi = binary->abi,
            .record = llvm_record_load(binary->abi, &binary->fields, at),
            .name_hashes = &name_hashes,
        };
        stored.counters = counters_of(binary, at, stored.record.edges);
        if (has_sites(binary, at))
            stored.values = llvm_take_values(binary->abi, values);
        stored.counters.failed |= values->failed || stored.record.edges > allowance;
        allowance -= stored.record.edges;
        ok = llvm_counts_add(counts, stored, err);
    }
    map_free(&name_hashes);
    return ok;
}

static bool read_binary(struct cursor *in, struct llvm_counts *counts, prof_error *err)
{
    struct raw_binary binary = {0};
    if (!read_magic(*in, &binary.abi))
        return fail_invalid(err, "not a raw profile, or one with something else after it");
    cursor_u64(in);
    const uint64_t version = llvm_take(binary.abi, in, 8);
    const unsigned layout = llvm_layout_of_version(binary.version = (uint32_t)version);
    if (!in->failed && layout == LLVM_LAYOUTS)
        return fail_invalid(err, "a raw profile of version %u, which Clang %d to %d do not write",
                            binary.version, LLVM_OLDEST, LLVM_NEWEST);
    if (version & VARIANT_TIMESTAMPS)
        return fail_invalid(err, "has timestamps; run llvm-profdata merge on it first");
    binary.fields = llvm_fields_of(layout, binary.abi.word);
    split_sections(&binary, in);
    if (in->failed)
        return fail_invalid(err, "the raw profile is truncated or damaged");
    if (!llvm_check_variant(version, err) || !llvm_names_parse(&counts->names, binary.names, err))
        return false;
    return read_functions(&binary, in, counts, err);
}

bool llvm_profraw_read(const void *data, size_t len, struct llvm_counts *counts, prof_error *err)
{
    struct cursor in = cursor_over(data, len);
    do {
        if (!read_binary(&in, counts, err))
            return false;
        while (cursor_left(&in) && !*in.at)
            cursor_u8(&in);
    } while (cursor_left(&in));
    return true;
}
