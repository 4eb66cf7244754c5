/* SPDX-License-Identifier: 0BSD */
/*
 * What the runtime hook and libprof agree on: the ELF note and the run file. Fixed-width integers
 * are little-endian byte arrays, so that every target lays them out alike. See docs/runtime.md.
 */
#ifndef HOOK_FORMAT_H
#define HOOK_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* GCC's -fprofile-dir is this, the package's ID, a slash and the unit's ID, in 16 hex digits each.
 */
#define HOOK_UNIT_PREFIX "/dev/null/profctl/"

enum { HOOK_GCC_OLDEST = 11, HOOK_GCC_NEWEST = 16 };
enum { HOOK_FAMILY_SIZE = 16, HOOK_NAME_SIZE = 256, HOOK_STORE_SIZE = 2048 };

typedef struct {
    uint8_t bytes[4];
} le32;
typedef struct {
    uint8_t bytes[8];
} le64;

static inline uint64_t le64_at(const void *at)
{
    uint64_t value;
    __builtin_memcpy(&value, at, sizeof value);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(value) : value;
}

static inline uint64_t le64_get(le64 field)
{
    return le64_at(field.bytes);
}

static inline le64 le64_of(uint64_t value)
{
    le64 field;
    value = le64_at(&value);
    __builtin_memcpy(field.bytes, &value, sizeof field);
    return field;
}

static inline uint32_t le32_get(le32 field)
{
    const uint8_t *b = field.bytes;
    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

static inline le32 le32_of(uint32_t value)
{
    return (le32){
        {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16), (uint8_t)(value >> 24)}};
}

/* The note. Its type is its version. */

#define HOOK_NOTE_OWNER "profctl"
#define HOOK_NOTE_TYPE 0x50430001
/* Fills the identity in the compiled runtime, until a link puts the real one in its place. */
#define HOOK_BLANK_IDENTITY "profctl: identity to come"

enum hook_flags { HOOK_SAVE_ON_SIGNAL = 1, HOOK_EMBEDDED = 2 };

struct hook_identity {
    le64 binary, package;
    le32 flags;
    char family[HOOK_FAMILY_SIZE]; /* of the compiler that linked it */
    char package_name[HOOK_NAME_SIZE], name[HOOK_NAME_SIZE], store[HOOK_STORE_SIZE];
};

struct hook_note {
    uint8_t module[4]; /* an int32_t from here to the struct hook_module, in native order */
    struct hook_identity identity;
};

/* The run file: a header, the layout, and records until the end. */

#define RUN_MAGIC "PROFRUN"
#define RUN_RECORD_MAGIC "\xf5RUN"

enum {
    RUN_VERSION = 1,
    RUN_MAX_FILE_SIZE = 1 << 30,
    RUN_MAX_SLOTS = 1 << 26,
    RUN_MAX_VALUES = 255, /* of one site in one record */
};

struct run_header {
    char magic[8];
    le32 version;
    le32 layout_size;
    le32 merged_size; /* of the file when it was created or last merged down */
    le32 slots;
    le64 origin, binary, package;
    le64 file_id; /* as in its name; with `slots`, tells a writer that the layout is its own */
    le64 layout_checksum;
    char family[HOOK_FAMILY_SIZE - 1];
    uint8_t repeats_runs; /* 1 if another family's file has these runs of the same package */
    char name[HOOK_NAME_SIZE];
    char package_name[HOOK_NAME_SIZE]; /* of the binary's package, which `package` need not be */
    le64 checksum;                     /* of all of the above */
};

/* As libprof's enum counter_kind. */
enum run_kind {
    RUN_EDGE,
    RUN_INTERVAL,
    RUN_POW2,
    RUN_VALUE,
    RUN_CALL,
    RUN_AVERAGE,
    RUN_ADDRESS_BITS,
    RUN_FIRST_RUN,
    RUN_CONDITION,
    RUN_PATH,
    RUN_VTABLE,
    RUN_KINDS
};

/*
 * The layout is a row of varints, and numbers all counters ("slots") in its order.
 *   a unit:     0, its ID
 *   a function: 1 + the bit mask of its kinds, ident, checksum, entry, each such kind's size
 */

struct run_record {
    char magic[4];
    le32 size;     /* of the entries that follow */
    le64 checksum; /* of the rest of this and the entries, seeded with the file's origin */
    le64 saves;    /* how many appended records it stands for */
    le64 runs, sum_max;
};

/*
 * An entry is the varint (slots since the last entry << RUN_RULE_BITS | rule) and a varint amount.
 * The rule says how amounts merge, so merging needs no layout. RUN_SAMPLE adds a third varint: the
 * value that the site in that slot saw `amount` times.
 */
enum run_rule { RUN_ADD_EDGE, RUN_ADD, RUN_OR, RUN_LEAST, RUN_SAMPLE, RUN_RULES };
enum { RUN_RULE_BITS = 3, RUN_MAX_ENTRY_SIZE = 30 };

struct run_entry {
    uint64_t slot;
    enum run_rule rule;
    uint64_t amount, value;
};

static inline enum run_rule run_rule_of(enum run_kind kind)
{
    if (kind == RUN_ADDRESS_BITS || kind == RUN_CONDITION || kind == RUN_PATH)
        return RUN_OR;
    return kind == RUN_EDGE ? RUN_ADD_EDGE : kind == RUN_FIRST_RUN ? RUN_LEAST : RUN_ADD;
}

static inline bool run_kind_is_site(enum run_kind kind)
{
    return kind == RUN_VALUE || kind == RUN_CALL || kind == RUN_VTABLE;
}

static inline uint64_t run_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t run_merge(enum run_rule rule, uint64_t held, uint64_t amount)
{
    if (rule == RUN_OR)
        return held | amount;
    if (rule == RUN_LEAST)
        return held && (held < amount || !amount) ? held : amount;
    return run_add(held, amount);
}

static inline uint64_t run_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 29;
}

/* Finds damage, not forgery. Four independent lanes keep it near the speed of memory. */
static inline uint64_t run_checksum(uint64_t seed, const void *data, size_t size)
{
    const uint8_t *at = data, *end = at + size;
    uint64_t a = seed, b = ~seed, c = size, d = 1;
    for (; end - at >= 32; at += 32) {
        a = run_mix(a, le64_at(at));
        b = run_mix(b, le64_at(at + 8));
        c = run_mix(c, le64_at(at + 16));
        d = run_mix(d, le64_at(at + 24));
    }
    for (; at < end; at++)
        a = run_mix(a, *at);
    return run_mix(run_mix(run_mix(run_mix(0, a), b), c), d);
}

static inline uint64_t run_header_checksum(const struct run_header *header)
{
    return run_checksum(0, header, offsetof(struct run_header, checksum));
}

static inline uint64_t run_record_checksum(const struct run_record *record, uint64_t origin)
{
    size_t skipped = offsetof(struct run_record, saves);
    return run_checksum(origin, (const uint8_t *)record + skipped,
                        sizeof *record - skipped + le32_get(record->size));
}

/* Writes into a fixed space. Once `full`, what it holds is of no use. */
struct run_writer {
    uint8_t *at, *end;
    uint64_t slot; /* of the last entry */
    bool full;
};

static inline void run_put_varint(struct run_writer *out, uint64_t value)
{
    uint8_t *at = out->at;
    if (out->end - at < 10) {
        out->full = true;
        return;
    }
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    out->at = at;
}

static inline void run_put_entry(struct run_writer *out, struct run_entry entry)
{
    run_put_varint(out, (entry.slot - out->slot) << RUN_RULE_BITS | entry.rule);
    run_put_varint(out, entry.amount);
    if (entry.rule == RUN_SAMPLE)
        run_put_varint(out, entry.value);
    out->slot = entry.slot;
}

struct run_reader {
    const uint8_t *at, *end;
    uint64_t slot;
    bool damaged;
};

static inline uint64_t run_get_varint(struct run_reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    in->damaged = true;
    return 0;
}

/* False at the end, and at damage. The entry's slot is below `slots`. */
static inline bool run_get_entry(struct run_reader *in, uint64_t slots, struct run_entry *entry)
{
    if (in->at >= in->end || in->damaged)
        return false;
    uint64_t tag = run_get_varint(in), rule = tag & ((1 << RUN_RULE_BITS) - 1);
    entry->slot = in->slot += tag >> RUN_RULE_BITS;
    entry->rule = (enum run_rule)rule;
    entry->amount = run_get_varint(in);
    entry->value = rule == RUN_SAMPLE ? run_get_varint(in) : 0;
    if (rule >= RUN_RULES || entry->slot >= slots)
        in->damaged = true;
    return !in->damaged;
}

static inline struct run_reader run_entries_of(const struct run_record *record)
{
    const uint8_t *entries = (const uint8_t *)(record + 1);
    return (struct run_reader){.at = entries, .end = entries + le32_get(record->size)};
}

/* Goes through a file's records, and adds up what they say of themselves. */
struct run_scan {
    const uint8_t *at, *end;
    uint64_t origin;
    uint64_t saves, runs, sum_max;
    uint64_t torn;   /* stretches of damage that were skipped */
    uint64_t wasted; /* bytes checksummed in vain */
    bool gave_up;    /* the rest is mostly damage, and was not looked at */
};

/* The next whole record, or NULL. A writer that was killed or ran out of room leaves a torn one. */
static inline const struct run_record *run_next_record(struct run_scan *scan)
{
    for (const uint8_t *start = scan->at; scan->at < scan->end && !scan->gave_up; scan->at++) {
        const struct run_record *record = (const struct run_record *)scan->at;
        size_t left = (size_t)(scan->end - scan->at);
        if (left >= sizeof *record && !__builtin_memcmp(record->magic, RUN_RECORD_MAGIC, 4) &&
            le32_get(record->size) <= left - sizeof *record) {
            if (run_record_checksum(record, scan->origin) == le64_get(record->checksum)) {
                scan->at += sizeof *record + le32_get(record->size);
                scan->saves = run_add(scan->saves, le64_get(record->saves));
                scan->runs = run_add(scan->runs, le64_get(record->runs));
                scan->sum_max = run_add(scan->sum_max, le64_get(record->sum_max));
                return record;
            }
            scan->wasted += sizeof *record + le32_get(record->size);
            scan->gave_up = scan->wasted > RUN_MAX_FILE_SIZE / 4;
        }
        scan->torn += scan->at == start;
    }
    return NULL;
}

#endif
