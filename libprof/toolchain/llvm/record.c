#include "toolchain/llvm/record.h"

uint64_t llvm_load(struct llvm_abi abi, const void *at, size_t size)
{
    const uint8_t *bytes = at;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[abi.big_endian ? i : size - 1 - i];
    return value;
}

void llvm_store(struct llvm_abi abi, void *at, size_t size, uint64_t value)
{
    uint8_t *bytes = at;
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[abi.big_endian ? size - 1 - i : i] = (uint8_t)value;
}

struct llvm_record llvm_record_load(struct llvm_abi abi, const struct llvm_fields *fields,
                                    const uint8_t *at)
{
    struct llvm_record record = {
        .name_hash = llvm_load(abi, at, 8),
        .checksum = llvm_load(abi, at + fields->checksum, 8),
        .edges = (uint32_t)llvm_load(abi, at + fields->counter_count, 4),
    };
    for (size_t kind = 0; kind < LLVM_SITE_KINDS; kind++)
        record.sites[kind] = (uint32_t)llvm_load(abi, at + fields->sites + 2 * kind, 2);
    return record;
}

enum counter_kind llvm_counter_kind(enum llvm_site_kind kind)
{
    return kind == LLVM_CALL_SITE ? COUNTER_CALL : COUNTER_VALUE;
}

bool llvm_record_shape(const struct llvm_record *record, struct shape_key *key)
{
    *key = (struct shape_key){.checksum = record->checksum, .sizes[COUNTER_EDGE] = record->edges};
    uint64_t counters = record->edges;
    for (enum llvm_site_kind kind = 0; kind < LLVM_SITE_KINDS; kind++) {
        key->sizes[llvm_counter_kind(kind)] = record->sites[kind] * LLVM_SLOTS_PER_SITE;
        counters += (uint64_t)record->sites[kind] * LLVM_SLOTS_PER_SITE;
    }
    return record->edges && counters <= SHAPE_MAX_COUNTERS;
}

uint32_t llvm_site_count(const struct shape_key *key, enum llvm_site_kind kind)
{
    return key->sizes[llvm_counter_kind(kind)] / LLVM_SLOTS_PER_SITE;
}

uint32_t llvm_site_slot(const struct shape_key *key, enum llvm_site_kind kind, uint32_t site)
{
    return (uint32_t)shape_offset(key, llvm_counter_kind(kind)) + site;
}
