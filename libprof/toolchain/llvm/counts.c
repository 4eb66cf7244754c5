/*
 * A block of values is its size and its number of kinds. Each kind then has its number, its number
 * of sites, a byte for each site's length, padding to eight bytes, and {u64 value, count} pairs.
 */
#include "toolchain/llvm/counts.h"

#define VARIANT(bit) (UINT64_C(1) << (bit))
#define VARIANT_IR VARIANT(56)
/* Context-sensitive counts, heap profiles and timestamps come on top of the usual counters. */
#define VARIANTS_HARMLESS (VARIANT(57) | VARIANT(62) | VARIANT(63))
#define CHECKSUM_CONTEXT_SENSITIVE (UINT64_C(1) << 60)

enum { PAIR_BYTES = 16, MAX_SITE_KINDS = 8 };

bool llvm_check_variant(uint64_t version, prof_error *err)
{
    if (!(version & VARIANT_IR))
        return fail_invalid(err, "made with -fprofile-instr-generate; only profiles made with "
                                 "-fprofile-generate can be used");
    return !((version & ~(VARIANT_IR | VARIANTS_HARMLESS)) >> 32) ||
           fail_invalid(err, "made with options that change what -fprofile-generate counts");
}

uint64_t llvm_take(struct llvm_abi abi, struct cursor *in, size_t size)
{
    const uint8_t *at = cursor_take(in, size);
    return in->failed ? 0 : llvm_load(abi, at, size);
}

struct cursor llvm_take_values(struct llvm_abi abi, struct cursor *in)
{
    const uint64_t size = llvm_take(abi, in, 4);
    in->failed |= size < 8;
    return cursor_split(in, in->failed ? 0 : (size_t)size - 4);
}

struct stored_sites {
    struct cursor lengths, pairs;
};

static bool split_values(struct llvm_abi abi, struct cursor in,
                         struct stored_sites lists[LLVM_SITE_KINDS])
{
    const uint64_t kinds = cursor_left(&in) ? llvm_take(abi, &in, 4) : 0;
    for (uint64_t i = 0; i < kinds && i < MAX_SITE_KINDS && !in.failed; i++) {
        const uint64_t kind = llvm_take(abi, &in, 4), sites = llvm_take(abi, &in, 4);
        struct stored_sites list = {.lengths = cursor_split(&in, (size_t)sites)};
        cursor_take(&in, (size_t)(-sites % 8));
        size_t pairs = 0;
        for (struct cursor lengths = list.lengths; !in.failed && cursor_left(&lengths);)
            pairs += cursor_u8(&lengths);
        in.failed |= sites > UINT16_MAX;
        list.pairs = cursor_split(&in, pairs * PAIR_BYTES);
        if (kind < LLVM_SITE_KINDS)
            lists[kind] = list;
    }
    return !in.failed && kinds <= MAX_SITE_KINDS;
}

static bool add_site(struct shape *shape, const struct llvm_stored_function *stored,
                     enum llvm_site_kind kind, uint32_t site, struct stored_sites *list)
{
    const enum counter_kind counter_kind = llvm_counter_kind(kind);
    const uint32_t slot = llvm_site_slot(&shape->key, kind, site);
    const uint32_t order_slot = slot + llvm_site_count(&shape->key, kind);
    const size_t len = cursor_u8(&list->lengths);
    uint64_t values[UINT8_MAX], counts[UINT8_MAX];
    for (size_t i = 0; i < len; i++) {
        values[i] = llvm_take(stored->abi, &list->pairs, 8);
        counts[i] = llvm_take(stored->abi, &list->pairs, 8);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < len; i++) {
        const uint64_t *value = kind == LLVM_CALL_SITE && stored->name_hashes
                                    ? map_get(stored->name_hashes, values[i])
                                    : &values[i];
        const uint64_t order = llvm_precedence(counts, len, i);
        ok &= shape_add_counter(shape, counter_kind, slot, counts[i]);
        ok &= shape_add_counter(shape, counter_kind, order_slot, order);
        if (value) {
            ok &= shape_add_value(shape, slot, *value, counts[i]);
            ok &= shape_add_value(shape, order_slot, *value, order);
        }
    }
    return ok;
}

static bool fill_shape(struct shape *shape, struct llvm_stored_function *stored,
                       struct stored_sites lists[LLVM_SITE_KINDS])
{
    bool ok = true;
    for (uint32_t slot = 0; ok && slot < stored->record.edges; slot++)
        ok = shape_add_counter(shape, COUNTER_EDGE, slot,
                               llvm_take(stored->abi, &stored->counters, 8));
    for (enum llvm_site_kind kind = 0; shape->counters && kind < LLVM_SITE_KINDS; kind++)
        for (uint32_t site = 0; ok && site < stored->record.sites[kind]; site++)
            ok = add_site(shape, stored, kind, site, &lists[kind]);
    return ok;
}

bool llvm_counts_add(struct llvm_counts *counts, struct llvm_stored_function stored,
                     prof_error *err)
{
    struct stored_sites lists[LLVM_SITE_KINDS] = {0};
    struct llvm_function function = {.name_hash = stored.record.name_hash};
    if (stored.counters.failed || !split_values(stored.abi, stored.values, lists) ||
        !llvm_names_find(&counts->names, function.name_hash))
        return fail_invalid(err, "a function's record is truncated or damaged");
    for (size_t kind = 0; kind < LLVM_SITE_KINDS; kind++)
        stored.record.sites[kind] = (uint32_t)cursor_left(&lists[kind].lengths);
    if (!llvm_record_shape(&stored.record, &function.shape.key))
        return fail_invalid(err, "a function has no counters, or more than %d", SHAPE_MAX_COUNTERS);
    if (stored.record.checksum & CHECKSUM_CONTEXT_SENSITIVE)
        return true;
    if (fill_shape(&function.shape, &stored, lists) &&
        (!function.shape.counters || vec_add(&counts->functions, function)))
        return true;
    shape_clear(&function.shape);
    return fail_memory(err);
}

void llvm_counts_clear(struct llvm_counts *counts)
{
    vec_each (function, &counts->functions)
        shape_clear(&function->shape);
    vec_free(&counts->functions);
    llvm_names_free(&counts->names);
}
