/* The toolchains that profctl knows. Nothing above this tells one from another. */
#ifndef TOOLCHAIN_REGISTRY_REGISTRY_H
#define TOOLCHAIN_REGISTRY_REGISTRY_H

#include "toolchain/toolchain.h"

/* For messages, and the programs that `doctor` tries. */
#define SUPPORTED_COMPILERS "GCC 11 to 16, or Clang 14 to 23"
#define USUAL_COMPILERS "cc", "gcc", "clang", "rustc"

/* Each ends in NULL. */
extern const struct toolchain *const toolchains[];
extern const struct toolchain *const exchanging_toolchains[]; /* those with an `exchange` */
extern const struct backend *const backends[];
#define registry_each(item, list)                                                                  \
    for (__typeof__(**(list)) *const *at_ = (list), *item; (item = *at_); at_++)

/* These give NULL if there is none. */
const struct toolchain *toolchain_of_target(const char *target);
const struct backend *backend_named(const char *name);
const struct backend *backend_blamed_in(const char *link_errors);

/* Whether profctl instrumented code in this object, LTO object, archive or binary. */
bool holds_instrumented_code(const void *data, size_t len);

bool is_compiler_name(const char *name);
/* By the program's name; the C compilers' for a name that no driver has. */
const struct driver *driver_of(const char *program);
/*
 * Asks the compiler, once for each `memo_dir` (which may be NULL) and set of ABI options. One of no
 * known toolchain is no failure.
 */
bool compiler_identify(const char *path, const struct strv *abi, const char *memo_dir,
                       struct compiler *compiler, prof_error *err);
/* Fails, with the reason, for a compiler whose profiles we cannot handle. */
bool compiler_is_supported(const struct compiler *compiler, prof_error *err);

#endif
