/* Reading Clang's own profile files. */
#ifndef TOOLCHAIN_LLVM_COUNTS_H
#define TOOLCHAIN_LLVM_COUNTS_H

#include "toolchain/llvm/record.h"

enum { LLVM_PROFILE_MAX_BYTES = 1 << 30 };

struct llvm_function {
    uint64_t name_hash;
    struct shape shape; /* call targets are name hashes */
};

/* The functions of a file that have counts. Zeroed is empty. */
struct llvm_counts {
    VEC(struct llvm_function) functions;
    struct llvm_names names;
};

/* Messages do not name the file. */
bool llvm_is_profraw(const void *data, size_t len);
bool llvm_profraw_read(const void *data, size_t len, struct llvm_counts *counts, prof_error *err);
bool llvm_is_profdata(const void *data, size_t len);
bool llvm_profdata_read(const void *data, size_t len, struct llvm_counts *counts, prof_error *err);
/* Replaces the summary of one .profdata with that of another. */
bool llvm_profdata_copy_summary(struct buf *into, const void *from, size_t len, prof_error *err);
void llvm_counts_clear(struct llvm_counts *counts);

/* What the two formats share. */

/* Fails unless the upper half of the version says that the counters are the ones that we use. */
bool llvm_check_variant(uint64_t version, prof_error *err);
/* 0, and `in` fails, if the integer is not there. */
uint64_t llvm_take(struct llvm_abi abi, struct cursor *in, size_t size);
/* Splits off one function's block of sampled values. */
struct cursor llvm_take_values(struct llvm_abi abi, struct cursor *in);

struct llvm_stored_function {
    struct llvm_abi abi;
    struct llvm_record record; /* its sites are taken from `values` */
    struct cursor counters, values;
    const struct map *name_hashes; /* by address; NULL if call targets are name hashes already */
};
bool llvm_counts_add(struct llvm_counts *counts, struct llvm_stored_function stored,
                     prof_error *err);

#endif
