/* Importing .profraw and .profdata files, and exporting .profdata. */
#ifndef TOOLCHAIN_LLVM_EXCHANGE_H
#define TOOLCHAIN_LLVM_EXCHANGE_H

#include "base/buf.h"
#include "toolchain/exchange.h"

extern const struct exchange llvm_exchange;

bool llvm_has_magic(const void *data, size_t len);

/*
 * Fills the empty `into` from a file of either kind, as one run with no origin. Such a file names
 * neither its compiler nor most functions' sources: those are taken from `known`, the functions of
 * the package's builds. If none of those fits, the counts serve any Clang that has none of its own.
 * `root` is the source root. Messages do not name the file.
 */
bool llvm_import(const void *data, size_t len, const struct profile *known, const char *root,
                 struct profile *into, prof_error *err);

#endif
