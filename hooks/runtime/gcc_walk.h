/* SPDX-License-Identifier: 0BSD */
/*
 * The structures that GCC 11 to 16 emit for -fprofile-generate:
 *
 *   unit      u32 version; next; u32 stamp; u32 checksum (from 12); file name;
 *             a merge function for each kind in use, else NULL; u32 count; functions[]
 *   function  owning unit; u32 ident, line checksum, graph checksum;
 *             {u32 count; counters} for each kind in use
 *   site      i64 total, length; list of {i64 value, count; next}
 *
 * The kinds come in the order of enum run_kind. The root is the first of a list of units.
 */
#ifndef HOOK_GCC_WALK_H
#define HOOK_GCC_WALK_H

#include "walk.h"

enum { GCC_SITE_VALUES = 32, GCC_SITE_COUNTERS = 3 };

struct gcc_unit {
    address name, merges, function_count;
    unsigned kinds; /* 0 for an unknown version */
};

struct gcc_kinds {
    unsigned mask, before_first_run;
};

static inline address gcc_align(struct sink *sink, address at)
{
    return (at + word_size(sink) - 1) & ~(address)(word_size(sink) - 1);
}

static inline struct gcc_unit gcc_unit_at(struct sink *sink, address at)
{
    const uint32_t version = peek_u32(sink, at); /* "B22*" is 12.2 */
    const uint32_t major = ((version >> 24) - 'A') * 10 + (version >> 16 & 0xff) - '0';
    const size_t word = word_size(sink);
    struct gcc_unit unit = {.name = gcc_align(sink, at + 2 * word + (major >= 12 ? 8 : 4))};
    if (major >= HOOK_GCC_OLDEST && major <= HOOK_GCC_NEWEST)
        unit.kinds = major >= 15 ? 10 : major == 14 ? 9 : 8;
    unit.merges = unit.name + word;
    unit.function_count = unit.merges + unit.kinds * word;
    return unit;
}

static inline uint64_t gcc_hex_at(struct sink *sink, address at)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < 16; i++) {
        const uint8_t digit = PEEK(uint8_t, sink, at + i);
        value = value << 4 | (uint64_t)((digit & 15) + (digit > '9' ? 9 : 0));
    }
    return value;
}

/* These hold for a name that starts with HOOK_UNIT_PREFIX. */
static inline uint64_t gcc_package_id(struct sink *sink, const struct gcc_unit *unit)
{
    return gcc_hex_at(sink, peek_word(sink, unit->name) + sizeof HOOK_UNIT_PREFIX - 1);
}

static inline uint64_t gcc_unit_id(struct sink *sink, const struct gcc_unit *unit)
{
    return gcc_hex_at(sink, peek_word(sink, unit->name) + sizeof HOOK_UNIT_PREFIX + 16);
}

static inline void gcc_walk_sites(struct sink *sink, enum run_kind kind, address at, uint32_t count)
{
    for (; count && !sink_stopped(sink); count--, at += 8 * GCC_SITE_COUNTERS) {
        const uint64_t total = peek_u64(sink, at);
        /* The pointer has been widened to a counter, with its sign. */
        const uint64_t list = total ? peek_u64(sink, at + 16) : 0;
        address node = word_size(sink) == 4 ? (uint32_t)list : (address)list;
        for (unsigned i = 0; node && i < RUN_MAX_VALUES; i++, node = peek_word(sink, node + 16))
            sink_value(sink, peek_u64(sink, node), peek_u64(sink, node + 8));
        sink_counter(sink, kind, total);
    }
}

/* Most functions have not run, which the time of their first call tells at once. */
static inline bool gcc_may_have_run(struct sink *sink, address arrays,
                                    const struct gcc_kinds *kinds)
{
    if (!(kinds->mask & 1 << RUN_FIRST_RUN))
        return true;
    const address array = arrays + kinds->before_first_run * 2 * word_size(sink);
    return !peek_u32(sink, array) || peek_u64(sink, peek_word(sink, array + word_size(sink)));
}

static inline void gcc_walk_function(struct sink *sink, address function,
                                     const struct gcc_kinds *kinds)
{
    const size_t word = word_size(sink);
    uint32_t sizes[RUN_KINDS] = {0};
    address at = gcc_align(sink, function + word + 12);
    const bool has_counts = sink_wants_counts(sink) && gcc_may_have_run(sink, at, kinds);
    for (unsigned left = kinds->mask; left; left &= left - 1, at += 2 * word) {
        const enum run_kind kind = (enum run_kind)__builtin_ctz(left);
        const uint32_t count = peek_u32(sink, at);
        sizes[kind] = run_kind_is_site(kind) ? count / GCC_SITE_COUNTERS : count;
        if (has_counts && run_kind_is_site(kind))
            gcc_walk_sites(sink, kind, peek_word(sink, at + word), sizes[kind]);
        else if (has_counts)
            sink_counters(sink, kind, peek_word(sink, at + word), count);
        else if (sink_wants_counts(sink))
            sink_skip(sink, sizes[kind]);
    }
    if (!sink_wants_counts(sink))
        sink_function(sink, peek_u32(sink, function + word), peek_u32(sink, function + word + 8), 0,
                      sizes);
}

static inline struct gcc_kinds gcc_kinds_in_use(struct sink *sink, const struct gcc_unit *unit)
{
    struct gcc_kinds kinds = {0};
    for (unsigned kind = 0; kind < unit->kinds; kind++) {
        const unsigned used = peek_word(sink, unit->merges + kind * word_size(sink)) != 0;
        kinds.mask |= used << kind;
        kinds.before_first_run += kind < RUN_FIRST_RUN ? used : 0;
    }
    return kinds;
}

static inline void gcc_walk(struct sink *sink, uint64_t root)
{
    const size_t word = word_size(sink);
    for (address at = (address)root; at && !sink_stopped(sink); at = peek_word(sink, at + word)) {
        const struct gcc_unit unit = gcc_unit_at(sink, at);
        const struct gcc_kinds kinds = gcc_kinds_in_use(sink, &unit);
        if (!sink_wants_counts(sink))
            sink_unit(sink, gcc_unit_id(sink, &unit));
        const uint32_t count = peek_u32(sink, unit.function_count);
        const address functions = peek_word(sink, unit.function_count + word);
        for (uint32_t i = 0; i < count && !sink_stopped(sink); i++) {
            const address function = peek_word(sink, functions + i * word);
            /* Of an inline function's copies, the linker keeps one unit's. */
            if (function && peek_word(sink, function) == at)
                gcc_walk_function(sink, function, &kinds);
        }
    }
}

#endif
