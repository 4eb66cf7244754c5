/* SPDX-License-Identifier: 0BSD */
/*
 * A walker describes one compiler's counters to a sink, and never changes them. The same source
 * runs inside the program and, with HOOK_REMOTE defined, in `profctl flush`: so it touches the
 * program's memory only through the peek functions, calls nothing else, and ends its loops once the
 * sink has stopped. Every walk of a binary must give the same units and functions in the same
 * order.
 */
#ifndef HOOK_WALK_H
#define HOOK_WALK_H

#include "format.h"

enum sink_task {
    SINK_MEASURE, /* fills in slots, sites and layout_id */
    SINK_LAYOUT,  /* writes the layout */
    SINK_COUNTS,  /* fills in digest and, given `out`, writes each counter that is not zero */
};

struct sink {
    enum sink_task task;
    struct run_writer out;
    uint64_t slots, sites, layout_id;
    uint64_t digest;       /* a hash of the counts */
    uint64_t largest;      /* of the edge counters */
    struct remote *remote; /* the other process, under HOOK_REMOTE */
    bool failed;           /* see sink_fail */
};

/* `root` is what the family gave to profctl_add_part. */
typedef void hook_walker(struct sink *sink, uint64_t root);

#ifdef HOOK_REMOTE
typedef uint64_t address;
/* An unsigned integer of `size` bytes. On failure it is 0, and the sink stops. */
uint64_t remote_peek(struct sink *sink, address at, size_t size);
size_t remote_word_size(const struct sink *sink);
#define PEEK(type, sink, at) ((type)remote_peek(sink, at, sizeof(type)))
#define word_size(sink) remote_word_size(sink)
#define peek_word(sink, at) remote_peek(sink, at, word_size(sink))
#else
typedef uintptr_t address;
#define PEEK(type, sink, at) ((void)(sink), *(const volatile type *)(at))
#define word_size(sink) ((void)(sink), sizeof(address))
#define peek_word(sink, at) PEEK(address, sink, at)
#endif
#define peek_u16(sink, at) PEEK(uint16_t, sink, at)
#define peek_u32(sink, at) PEEK(uint32_t, sink, at)
#define peek_u64(sink, at) PEEK(uint64_t, sink, at)

static inline bool sink_stopped(const struct sink *sink)
{
    return sink->out.full;
}

/* The counters cannot be read, or are laid out in an unknown way. Nothing gets saved. */
static inline void sink_fail(struct sink *sink)
{
    sink->failed = sink->out.full = true;
}

/* Without this, a walker calls only sink_unit and sink_function; with it, it need not call them. */
static inline bool sink_wants_counts(const struct sink *sink)
{
    return sink->task == SINK_COUNTS;
}

/* The functions that follow come from this compile. Until the first call, the unit is 0. */
static inline void sink_unit(struct sink *sink, uint64_t unit)
{
    if (sink->task == SINK_MEASURE)
        sink->layout_id = run_mix(sink->layout_id, unit);
    if (sink->task == SINK_LAYOUT) {
        run_put_varint(&sink->out, 0);
        run_put_varint(&sink->out, unit);
    }
}

/*
 * Where call sites do not name their targets by ident, `entry` is the value that they use for this
 * function (an address less a base in the same binary); else 0. Readers translate such values.
 */
static inline void sink_function(struct sink *sink, uint64_t ident, uint64_t checksum,
                                 uint64_t entry, const uint32_t sizes[RUN_KINDS])
{
    if (sink_wants_counts(sink))
        return;
#pragma GCC unroll 16
    for (unsigned kind = 0; kind < RUN_KINDS; kind++)
        sink->slots += sizes[kind];
    sink->sites += (uint64_t)sizes[RUN_VALUE] + sizes[RUN_CALL] + sizes[RUN_VTABLE];
    sink->layout_id += run_mix(ident + (sink->slots << 32), checksum);
    if (sink->task != SINK_LAYOUT)
        return;
    uint64_t kinds = 0;
    for (unsigned kind = 0; kind < RUN_KINDS; kind++)
        kinds |= (uint64_t)(sizes[kind] != 0) << kind;
    run_put_varint(&sink->out, 1 + kinds);
    run_put_varint(&sink->out, ident);
    run_put_varint(&sink->out, checksum);
    run_put_varint(&sink->out, entry);
    for (unsigned kind = 0; kind < RUN_KINDS; kind++)
        if (sizes[kind])
            run_put_varint(&sink->out, sizes[kind]);
}

static inline void sink_entry(struct sink *sink, struct run_entry entry)
{
    sink->digest = run_mix(sink->digest + entry.slot, entry.amount) + entry.value;
    if (sink->out.at)
        run_put_entry(&sink->out, entry);
}

/* The next slot. A function's slots come kind after kind, in the order of enum run_kind. */
static inline void sink_counter(struct sink *sink, enum run_kind kind, uint64_t amount)
{
    if (__builtin_expect(amount != 0, 0)) {
        sink_entry(sink, (struct run_entry){sink->slots, run_rule_of(kind), amount, 0});
        if (kind == RUN_EDGE && amount > sink->largest)
            sink->largest = amount;
    }
    sink->slots++;
}

/* The next `count` slots, from an array of 64-bit counters. */
static inline void sink_counters(struct sink *sink, enum run_kind kind, address at, uint32_t count)
{
    for (; count && !sink_stopped(sink); count--, at += 8)
        sink_counter(sink, kind, peek_u64(sink, at));
}

/* The next `count` slots are all zero. */
static inline void sink_skip(struct sink *sink, uint64_t count)
{
    sink->slots += count;
}

/*
 * A value that the next slot's site has seen; at most RUN_MAX_VALUES a site. After its values,
 * sink_counter gives the site's total.
 */
static inline void sink_value(struct sink *sink, uint64_t value, uint64_t count)
{
    if (count)
        sink_entry(sink, (struct run_entry){sink->slots, RUN_SAMPLE, count, value});
}

/* Defines a faster form of a walker: with a copy for counts alone, and the sink in registers. */
#define HOOK_FAST_WALKER(name, walk)                                                               \
    __attribute__((flatten)) static void name(struct sink *given, uint64_t root)                   \
    {                                                                                              \
        struct sink sink = *given;                                                                 \
        if (sink.task == SINK_COUNTS)                                                              \
            walk(&sink, root);                                                                     \
        else                                                                                       \
            walk(&sink, root);                                                                     \
        *given = sink;                                                                             \
    }

#endif
