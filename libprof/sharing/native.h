/* What importing and exporting a compiler's own files have in common. */
#ifndef SHARING_NATIVE_H
#define SHARING_NATIVE_H

#include "sharing/import.h"
#include "store/package.h"
#include "toolchain/toolchain.h"

struct native_context {
    struct exchange_context context; /* points to the rest */
    struct build_log log;
    struct compiler compiler;
    struct path scratch;
};

/* Leaves the compiler to be chosen. Close it after a failure too. */
bool native_open(struct native_context *native, const struct store *store,
                 const struct package *package, const char *root, prof_error *err);
void native_close(struct native_context *native);

/*
 * Chooses the context's compiler: `named` (a command, perhaps with options such as -m32) unless
 * that is NULL; else the first of the toolchain among the package's own, $CC, the toolchain's name
 * and cc. Unless `profile` is NULL, one that it has no target for is passed over. Finding none is
 * no failure.
 */
bool native_choose_compiler(struct native_context *native, const struct toolchain *toolchain,
                            const char *named, const struct profile *profile, prof_error *err);

struct native_import {
    const struct store *store;
    const struct package *package;
    const struct import_request *request;
    /* Gets each profile, whose origin follows from its counts. It fills in the error itself. */
    bool (*take)(void *context, const char *path, struct profile *profile);
    void *context;
    struct strv *rejects;
};

/* Finds the compilers' own files among `paths`, and in folders and archives there, and reads them.
 */
bool import_native(const struct native_import *import, const struct strv *paths, prof_error *err);

#endif
