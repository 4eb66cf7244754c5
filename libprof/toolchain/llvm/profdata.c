/* A .profdata file: a header, a summary, and a hash table of names, each with its records. */
#include <string.h>

#include "toolchain/llvm/counts.h"

#define MAGIC UINT64_C(0x8169666f72706cff)
#define VARIANT_CONTEXT_SENSITIVE (UINT64_C(1) << 57)

enum { OLDEST_VERSION = 7, BITMAPS_SINCE = 11, NEWEST_VERSION = 13 };
enum { SUMMARY_FIELDS = 6, MAX_FURTHER_OFFSETS = 16 };

static const struct llvm_abi file_abi = {8, false};

struct profdata_header {
    uint64_t version, table_at;
    struct cursor summary, rest;
};

bool llvm_is_profdata(const void *data, size_t len)
{
    struct cursor in = cursor_over(data, len);
    return cursor_u64(&in) == MAGIC;
}

static bool fail_damaged(prof_error *err)
{
    return fail_invalid(err, "the indexed profile is truncated or damaged");
}

/* A count of items of `size` bytes that are still to come. */
static size_t take_count(struct cursor *in, size_t size)
{
    const uint64_t count = cursor_u64(in);
    in->failed |= count > cursor_left(in) / size;
    return in->failed ? 0 : (size_t)count;
}

static struct cursor take_summary(struct cursor *in)
{
    const size_t fields = take_count(in, 8), cutoffs = take_count(in, 24);
    return cursor_split(in, fields * 8 + cutoffs * 24);
}

static bool read_header(const void *data, size_t len, struct profdata_header *header,
                        prof_error *err)
{
    struct cursor in = cursor_over(data, len);
    if (cursor_u64(&in) != MAGIC)
        return fail_invalid(err, "not an indexed profile");
    header->version = cursor_u64(&in);
    cursor_take(&in, 16);
    header->table_at = cursor_u64(&in);
    /* Versions keep adding offsets, none of which can be the number that starts the summary. */
    struct cursor ahead = in;
    for (size_t i = 0; i < MAX_FURTHER_OFFSETS && cursor_u64(&ahead) != SUMMARY_FIELDS; i++)
        in = ahead;
    header->summary = take_summary(&in);
    if (header->version & VARIANT_CONTEXT_SENSITIVE)
        take_summary(&in);
    header->rest = in;
    return (!in.failed && header->table_at <= len) || fail_damaged(err);
}

bool llvm_profdata_copy_summary(struct buf *into, const void *from, size_t len, prof_error *err)
{
    struct profdata_header ours, theirs;
    if (!read_header(into->data, into->len, &ours, err) || !read_header(from, len, &theirs, err))
        return false;
    const size_t size = cursor_left(&ours.summary);
    if (size != cursor_left(&theirs.summary))
        return fail_damaged(err);
    memcpy(into->data + (ours.summary.at - (const uint8_t *)into->data), theirs.summary.at, size);
    return true;
}

static bool read_record(uint32_t version, uint64_t name_hash, struct cursor *in,
                        struct llvm_counts *counts, prof_error *err)
{
    struct llvm_stored_function stored = {.abi = file_abi, .record.name_hash = name_hash};
    stored.record.checksum = cursor_u64(in);
    stored.record.edges = (uint32_t)take_count(in, 8);
    stored.counters = cursor_split(in, (size_t)stored.record.edges * 8);
    if (version >= BITMAPS_SINCE)
        cursor_take(in, take_count(in, 8) * 8);
    stored.values = llvm_take_values(file_abi, in);
    return in->failed ? fail_damaged(err) : llvm_counts_add(counts, stored, err);
}

static bool read_name(uint32_t version, struct cursor *in, struct llvm_counts *counts,
                      prof_error *err)
{
    const uint64_t stated_hash = cursor_u64(in);
    const size_t name_len = take_count(in, 1), records_len = take_count(in, 1);
    const char *name = (const char *)cursor_take(in, name_len);
    struct cursor records = cursor_split(in, records_len);
    uint64_t hash;
    if (in->failed)
        return fail_damaged(err);
    if (!llvm_names_add(&counts->names, name, name_len, &hash))
        return fail_memory(err);
    bool ok = hash == stated_hash || fail_damaged(err);
    while (ok && cursor_left(&records))
        ok = read_record(version, hash, &records, counts, err);
    return ok;
}

bool llvm_profdata_read(const void *data, size_t len, struct llvm_counts *counts, prof_error *err)
{
    struct profdata_header header;
    if (!read_header(data, len, &header, err))
        return false;
    const uint32_t version = (uint32_t)header.version;
    if (version < OLDEST_VERSION || version > NEWEST_VERSION)
        return fail_invalid(err,
                            "an indexed profile of version %u, and only %d to %d can be read; "
                            "import the .profraw files instead",
                            version, OLDEST_VERSION, NEWEST_VERSION);
    if (!llvm_check_variant(header.version, err))
        return false;
    struct cursor table = cursor_over(data, len);
    cursor_take(&table, (size_t)header.table_at);
    const uint64_t buckets = cursor_u64(&table);
    uint64_t names = cursor_u64(&table);
    if (table.failed || buckets > cursor_left(&table) / 8)
        return fail_damaged(err);
    /* The buckets that are not empty follow one another, each after its length. */
    for (uint64_t in_bucket = 0; names; names--, in_bucket--) {
        if (!in_bucket && !(in_bucket = llvm_take(file_abi, &header.rest, 2)))
            return fail_damaged(err);
        if (!read_name(version, &header.rest, counts, err))
            return false;
    }
    return true;
}
