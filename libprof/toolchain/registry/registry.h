/* The compiler families, and which of them a program belongs to. */
#ifndef TOOLCHAIN_REGISTRY_REGISTRY_H
#define TOOLCHAIN_REGISTRY_REGISTRY_H

#include "toolchain/toolchain.h"

/* The families in turn; NULL after the last. */
const struct family *family_at(size_t index);
/* These give NULL for a name that no family has. */
const struct family *family_of_target(const char *target);
const struct family *family_of_runtime(const char *runtime_name);
const struct family *family_blamed_in(const char *link_errors);

/* Asks the compiler, once for each `memo_dir` (which may be NULL) and set of ABI options. */
bool compiler_identify(const char *path, const struct strv *abi, const char *memo_dir,
                       struct compiler *compiler, prof_error *err);

/* Fails, with the reason, for a compiler whose profiles we cannot handle. */
bool compiler_is_supported(const struct compiler *compiler, prof_error *err);

#endif
