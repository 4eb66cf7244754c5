/* The names that Clang gives functions in a profile: NAME, or FILE;NAME for a static one. */
#ifndef TOOLCHAIN_LLVM_NAMES_H
#define TOOLCHAIN_LLVM_NAMES_H

#include "base/buf.h"
#include "base/hash.h"

enum { LLVM_NAMES_MAX_BYTES = 1 << 29 };

/* Zeroed is empty. */
struct llvm_names {
    struct buf text;
    struct map offsets; /* by llvm_name_hash */
};

/* LLVM knows a function by the first eight bytes of its name's MD5 digest. */
uint64_t llvm_name_hash(const char *name, size_t len);

/* Adds the names in a section, where they stand in chunks that may be compressed. */
bool llvm_names_parse(struct llvm_names *names, struct cursor section, prof_error *err);
bool llvm_names_add(struct llvm_names *names, const char *name, size_t len, uint64_t *hash);
/* NULL if absent. Lasts until the next addition. */
const char *llvm_names_find(const struct llvm_names *names, uint64_t hash);
void llvm_names_free(struct llvm_names *names);

/* What follows the file in a static function's name; any other name itself. */
const char *llvm_linkage_name(const char *name);
/* What stands between the two in this version of Clang. */
char llvm_name_separator(unsigned major);

#endif
