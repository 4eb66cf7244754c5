/* The .profdata of a whole build, made once by whichever compile needs it first. */
#ifndef TOOLCHAIN_LLVM_BUILD_PROFDATA_H
#define TOOLCHAIN_LLVM_BUILD_PROFDATA_H

#include "base/fs.h"
#include "toolchain/llvm/text.h"
#include "toolchain/toolchain.h"

/* Zeroed is closed. */
struct build_profdata {
    struct path profdata, tool;
    struct mapping entries; /* sorted by key */
};

bool build_profdata_open(struct build_profdata *shared, const struct job *job,
                         const struct profile_file *snapshot, const struct llvm_naming *naming,
                         prof_error *err);
void build_profdata_close(struct build_profdata *shared);

/* The digest of what Clang would find there under this key; 0 for nothing. */
uint64_t build_profdata_digest(const struct build_profdata *shared, uint64_t entry_key);

/*
 * Makes a .profdata of `text` alone, with the shared file's summary. Clang judges what is hot by
 * that, and LTO refuses to join objects whose summaries differ.
 */
bool build_profdata_excerpt(const struct build_profdata *shared, const struct job *job,
                            const struct llvm_text *text, struct path *excerpt, prof_error *err);

#endif
