/* LLVM's back end, and Clang's toolchain over it. */
#ifndef TOOLCHAIN_LLVM_LLVM_H
#define TOOLCHAIN_LLVM_LLVM_H

#include "toolchain/cc/cc.h"

#define CLANG_NAME "clang"
/* The target of imported profiles that fit no recorded build: they do not name their Clang. */
#define LLVM_ANY_TARGET CLANG_NAME "-any"

extern const struct toolchain clang_toolchain;
extern const struct backend llvm_backend;

/* The entries of those tables, by the file that holds them. */

/* instrument.c */
bool llvm_instrument(struct job *job, prof_error *err);
bool llvm_describe(struct job *job, struct target *unit, prof_error *err);
struct llvm_marks llvm_marks_of(const struct job *job);
/* Asks the compiler which functions it would instrument, and adds them to `into`. */
typedef bool llvm_lister(const struct job *job, const struct job_source *source,
                         struct source *into, prof_error *err);
llvm_lister llvm_probe;

/* resolve.c */
bool llvm_resolve(const struct run_context *context, const struct target *raw, struct profile *into,
                  prof_error *err);

/* lending.c */
extern const struct lending llvm_lending;

/* optimize.c */
bool llvm_optimize(struct job *job, const struct profile_file *snapshot, prof_error *err);
/* Writes the job's part of the snapshot to a `file` that lasts until llvm_finish; "" if it has
 * none. */
bool llvm_feed(struct job *job, const struct profile_file *snapshot, llvm_lister *list,
               struct path *file, prof_error *err);
void llvm_finish(struct job *job);

#endif
