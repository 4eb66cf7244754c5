/* SPDX-License-Identifier: 0BSD */
/* Clang's counters; see llvm_record.h. The root is a struct llvm_root. */
#ifndef HOOK_LLVM_WALK_H
#define HOOK_LLVM_WALK_H

#include "llvm_record.h"
#include "walk.h"

/* One for each layout, and Clang's own for sources that were compiled and linked in one call. */
enum { LLVM_SECTIONS = LLVM_LAYOUTS + 1 };

struct llvm_section {
    uint64_t begin, end, layout;
};

struct llvm_root {
    uint64_t code_begin, code_end;
    struct llvm_section sections[LLVM_SECTIONS];
};

#define LLVM_PEEK(sink, at, type, field) ((address)peek_u64(sink, (at) + offsetof(type, field)))

struct llvm_walker {
    struct sink *sink;
    address code_begin, code_end;
    struct llvm_fields fields;
    uint64_t unit;
};

/* How call sites name a function; 0 if it is in another binary. */
static inline uint64_t llvm_entry(const struct llvm_walker *walker, uint64_t function)
{
    return function > walker->code_begin && function < walker->code_end
               ? function - walker->code_begin
               : 0;
}

static inline void llvm_walk_site(const struct llvm_walker *walker, enum run_kind kind,
                                  address node, bool for_order)
{
    struct sink *sink = walker->sink;
    uint64_t values[LLVM_SITE_VALUES], counts[LLVM_SITE_VALUES], total = 0;
    size_t len = 0;
    for (; node && len < LLVM_SITE_VALUES; len++, node = peek_word(sink, node + 16)) {
        values[len] = peek_u64(sink, node);
        counts[len] = peek_u64(sink, node + 8);
    }
    for (size_t i = 0; i < len; i++) {
        const uint64_t count = for_order ? llvm_precedence(counts, len, i) : counts[i];
        const uint64_t value = kind == RUN_CALL ? llvm_entry(walker, values[i]) : values[i];
        if (value || kind != RUN_CALL)
            sink_value(sink, value, count);
        total = run_add(total, count);
    }
    sink_counter(sink, kind, total);
}

static inline void llvm_walk_sites(const struct llvm_walker *walker, enum run_kind kind,
                                   address lists, uint32_t count)
{
    struct sink *sink = walker->sink;
    for (unsigned half = 0; half < LLVM_SLOTS_PER_SITE; half++)
        for (uint32_t i = 0; i < count && !sink_stopped(sink); i++)
            llvm_walk_site(walker, kind, peek_word(sink, lists + i * word_size(sink)), half != 0);
}

static inline void llvm_list_function(struct llvm_walker *walker, address record,
                                      const uint32_t sizes[RUN_KINDS])
{
    struct sink *sink = walker->sink;
    const uint64_t ident = peek_u64(sink, record);
    if (llvm_unit_tag(ident) != walker->unit) {
        walker->unit = llvm_unit_tag(ident);
        sink_unit(sink, walker->unit);
    }
    sink_function(sink, ident, peek_u64(sink, record + walker->fields.checksum),
                  llvm_entry(walker, peek_word(sink, record + walker->fields.function)), sizes);
}

static inline void llvm_walk_function(struct llvm_walker *walker, address record)
{
    struct sink *sink = walker->sink;
    const struct llvm_fields *fields = &walker->fields;
    const uint32_t edges = peek_u32(sink, record + fields->counter_count);
    const uint32_t calls = peek_u16(sink, record + fields->sites);
    const uint32_t lengths = peek_u16(sink, record + fields->sites + 2);
    if (!sink_wants_counts(sink)) {
        const uint32_t sizes[RUN_KINDS] = {[RUN_EDGE] = edges,
                                           [RUN_VALUE] = lengths * LLVM_SLOTS_PER_SITE,
                                           [RUN_CALL] = calls * LLVM_SLOTS_PER_SITE};
        llvm_list_function(walker, record, sizes);
        return;
    }
    const address counters = record + peek_word(sink, record + fields->counters);
    sink_counters(sink, RUN_EDGE, word_size(sink) == 4 ? (uint32_t)counters : counters, edges);
    const address lists = calls + lengths ? peek_word(sink, record + fields->values) : 0;
    if (!lists) {
        sink_skip(sink, (uint64_t)(calls + lengths) * LLVM_SLOTS_PER_SITE);
        return;
    }
    llvm_walk_sites(walker, RUN_VALUE, lists + calls * word_size(sink), lengths);
    llvm_walk_sites(walker, RUN_CALL, lists, calls);
}

static inline void llvm_walk(struct sink *sink, uint64_t root)
{
    struct llvm_walker walker = {
        .sink = sink,
        .code_begin = LLVM_PEEK(sink, (address)root, struct llvm_root, code_begin),
        .code_end = LLVM_PEEK(sink, (address)root, struct llvm_root, code_end),
    };
    address section = (address)root + offsetof(struct llvm_root, sections);
    for (unsigned i = 0; i < LLVM_SECTIONS; i++, section += sizeof(struct llvm_section)) {
        const address end = LLVM_PEEK(sink, section, struct llvm_section, end);
        const address layout = LLVM_PEEK(sink, section, struct llvm_section, layout);
        if (layout >= LLVM_LAYOUTS)
            continue;
        walker.fields = llvm_fields_of((unsigned)layout, word_size(sink));
        for (address at = LLVM_PEEK(sink, section, struct llvm_section, begin);
             at + walker.fields.used <= end && !sink_stopped(sink); at += walker.fields.size)
            llvm_walk_function(&walker, at);
    }
}

#endif
