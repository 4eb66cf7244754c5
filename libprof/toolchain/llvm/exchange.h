/* Importing .profraw and .profdata files, and exporting .profdata. */
#ifndef TOOLCHAIN_LLVM_EXCHANGE_H
#define TOOLCHAIN_LLVM_EXCHANGE_H

#include "base/buf.h"
#include "toolchain/exchange.h"

extern const struct exchange llvm_exchange;

bool llvm_has_magic(const void *data, size_t len);

/*
 * Adds a file of either kind to `into`, as one run with no origin. Such a file names neither its
 * compiler nor most functions' sources: those are taken from `known`, the functions of the
 * package's builds. If none of those fits, the counts serve any Clang that has none of its own.
 * `root` is the source root. Messages do not name the file.
 */
bool llvm_import(const void *data, size_t len, const struct profile *known, const char *root,
                 struct profile *into, prof_error *err);

bool llvm_is_target(const struct target *target);
/*
 * Adds the bytes of a .profdata to `out`, for a build that spells its sources as the profiled one
 * did, with absolute paths below `root`. `compiler` helps to find llvm-profdata, and may be NULL.
 */
bool llvm_export(const struct target *target, const char *root, const char *compiler,
                 struct buf *out, prof_error *err);

#endif
