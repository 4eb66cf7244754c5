/* What importing and exporting a compiler's own files have in common. */
#ifndef SHARING_NATIVE_H
#define SHARING_NATIVE_H

#include "store/package.h"
#include "toolchain/toolchain.h"

struct native_setting {
    struct exchange_context context; /* points to the rest */
    struct build_log log;
    struct compiler compiler;
    struct path scratch;
};

/* Leaves the compiler to be chosen. Close it after a failure too. */
bool native_open(struct native_setting *setting, const struct store *store,
                 const struct package *package, const char *root, prof_error *err);
void native_close(struct native_setting *setting);

/*
 * Chooses the context's compiler: `named` (a command, perhaps with options such as -m32) unless
 * that is NULL; else the first of the toolchain among the package's own, $CC, the toolchain's name
 * and cc. Unless `profile` is NULL, one that it has no target for is passed over. Finding none is
 * no failure.
 */
bool native_choose_compiler(struct native_setting *setting, const struct toolchain *toolchain,
                            const char *named, const struct profile *profile, prof_error *err);

#endif
