/*
 * Reading which functions Clang has instrumented in an ELF file or in bitcode, and marking the file
 * as runtime/llvm_record.h describes.
 */
#ifndef TOOLCHAIN_LLVM_OBJECT_H
#define TOOLCHAIN_LLVM_OBJECT_H

#include "toolchain/llvm/record.h"

/* Zeroed is empty. */
struct llvm_listing {
    VEC(struct llvm_record) records;
    struct llvm_names names;
};

struct llvm_marks {
    unsigned layout;
    uint64_t package, unit;
};

/* Lists the functions of an object of either kind, and marks it. It may grow. */
bool llvm_object_mark(struct buf *object, const struct llvm_marks *marks,
                      struct llvm_listing *listing, prof_error *err);
/* Marks the records of a linked binary that came from no marked object. `listing` may be NULL. */
bool llvm_binary_mark(struct buf *binary, const struct llvm_marks *marks,
                      struct llvm_listing *listing, prof_error *err);
/* Lists, and also marks unless `marks` is NULL. */
bool llvm_bitcode_mark(uint8_t *data, size_t len, const struct llvm_marks *marks,
                       struct llvm_listing *listing, prof_error *err);
bool llvm_is_bitcode(const void *data, size_t len);

/* Overwrites the start of a name. Other names may share its end. */
void llvm_put_prefix(void *name, const char *prefix);
const char *llvm_data_prefix(unsigned layout);
/*
 * Every object defines two symbols for Clang's own runtime. Marking turns them into references to
 * ours.
 */
bool llvm_is_runtime_symbol(const void *name, size_t len);

/* Adds the listed functions, each with its ident and one shape, to the source spelled so. */
bool llvm_listing_add(const struct llvm_listing *listing, const char *spelling, uint64_t unit,
                      struct source *source, prof_error *err);
bool llvm_listing_add_one(const struct llvm_listing *listing, const struct llvm_record *record,
                          const char *spelling, uint64_t unit, struct source *source,
                          prof_error *err);
void llvm_listing_clear(struct llvm_listing *listing);

#endif
