/* GCC's toolchain and back end. */
#ifndef TOOLCHAIN_GCC_GCC_H
#define TOOLCHAIN_GCC_GCC_H

#include "toolchain/cc/cc.h"

extern const struct toolchain gcc_toolchain;
extern const struct backend gcc_backend;
extern const struct tuning gcc_tuning;

/* The entries of those tables, by the file that holds them. */

/* instrument.c */
bool gcc_instrument(struct job *job, prof_error *err);
bool gcc_describe(struct job *job, struct target *unit, prof_error *err);
bool gcc_describe_binary(const struct job *job, struct buf *rows, prof_error *err);
bool gcc_resolve(const struct run_context *context, const struct target *raw, struct profile *into,
                 prof_error *err);

/* lending.c */
extern const struct lending gcc_lending;

/* optimize.c */
bool gcc_optimize(struct job *job, const struct profile_file *snapshot, prof_error *err);

/* import.c */
bool gcc_import(const struct exchange_context *context, const struct strv *paths,
                struct profile *into, struct strv *rejects, prof_error *err);

/* export.c */
bool gcc_export(const struct exchange_context *context, struct target *target, const char *path,
                prof_error *err);

#endif
