/* One function as Clang describes it, in objects and in raw profiles alike. */
#ifndef TOOLCHAIN_LLVM_RECORD_H
#define TOOLCHAIN_LLVM_RECORD_H

#include "profile/profile.h"
#include "runtime/llvm_record.h"
#include "toolchain/llvm/names.h"

struct llvm_record {
    uint64_t name_hash, checksum;
    uint32_t edges;
    uint32_t sites[LLVM_SITE_KINDS];
    bool shared; /* the linker keeps one copy of its counters */
};

/* How the target lays out integers. */
struct llvm_abi {
    size_t word;
    bool big_endian;
};

uint64_t llvm_load(struct llvm_abi abi, const void *at, size_t size);
void llvm_store(struct llvm_abi abi, void *at, size_t size, uint64_t value);
/* `at` has fields->used bytes. */
struct llvm_record llvm_record_load(struct llvm_abi abi, const struct llvm_fields *fields,
                                    const uint8_t *at);

/* False if the function has no counters, or more than a shape can hold. */
bool llvm_record_shape(const struct llvm_record *record, struct shape_key *key);
enum counter_kind llvm_counter_kind(enum llvm_site_kind kind);
uint32_t llvm_site_count(const struct shape_key *key, enum llvm_site_kind kind);
/* The slot of a site's values. That of their order is llvm_site_count further on. */
uint32_t llvm_site_slot(const struct shape_key *key, enum llvm_site_kind kind, uint32_t site);

#endif
