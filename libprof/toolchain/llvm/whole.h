/* The .profdata of a whole build, made once by whichever compile needs it first. */
#ifndef TOOLCHAIN_LLVM_WHOLE_H
#define TOOLCHAIN_LLVM_WHOLE_H

#include "base/fs.h"
#include "toolchain/llvm/text.h"
#include "toolchain/toolchain.h"

/* Zeroed is closed. */
struct llvm_whole {
    struct path profdata, tool;
    struct mapping entries; /* sorted by key */
};

bool llvm_whole_open(struct llvm_whole *whole, const struct job *job,
                     const struct profile_file *snapshot, const struct llvm_naming *naming,
                     prof_error *err);
void llvm_whole_close(struct llvm_whole *whole);

/* The digest of what Clang would find there under this key; 0 for nothing. */
uint64_t llvm_whole_digest(const struct llvm_whole *whole, uint64_t entry_key);

/*
 * Makes a .profdata of `text` alone, with the whole's summary. Clang judges what is hot by that,
 * and LTO refuses to join objects whose summaries differ.
 */
bool llvm_whole_excerpt(const struct llvm_whole *whole, const struct job *job,
                        const struct llvm_text *text, struct path *excerpt, prof_error *err);

#endif
