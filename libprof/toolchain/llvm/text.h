/* Writing the text form of a profile, of which llvm-profdata makes the file that Clang reads. */
#ifndef TOOLCHAIN_LLVM_TEXT_H
#define TOOLCHAIN_LLVM_TEXT_H

#include "base/buf.h"
#include "base/hash.h"
#include "profile/profile.h"

/* Sums up what Clang will find under one name and checksum. The digests of parts add up. */
struct llvm_entry {
    uint64_t key, digest;
};

/* Zeroed is empty. Failure is sticky, in `out`. */
struct llvm_text {
    struct buf out;
    VEC(struct llvm_entry) entries;
    struct map entry_at; /* by key, an index in `entries` plus one */
    struct map callees;  /* by target key, an offset in `callee_names` */
    struct buf callee_names;
};

/* How the compiler will name the files of static functions. */
struct llvm_naming {
    char separator;
    bool base_names;
    /* Otherwise, files are spelled as they were, but changed as this one's spelling has. */
    const char *known_then, *known_now;
};

/* Replaces `name` with the function's name as compiled in the file spelled so. */
void llvm_name_in(const struct llvm_naming *naming, const char *spelling,
                  const struct function *function, struct buf *name);
/* The same for a function in a profile, whose file's spelling has to be inferred. */
void llvm_name_of(const struct llvm_naming *naming, const struct source *source,
                  const struct function *function, struct buf *name);

uint64_t llvm_entry_key(const struct buf *name, const struct shape *shape);
bool llvm_text_has(const struct llvm_text *text, uint64_t entry_key);
/* Says what to call a call target. The first name stays; a target with none counts as unknown. */
void llvm_text_name_callee(struct llvm_text *text, uint64_t target_key, const struct buf *name);
/* Leaves out a shape without counts, which would tell Clang that the function is cold. */
void llvm_text_add(struct llvm_text *text, const struct buf *name, const struct shape *shape);
void llvm_text_add_target(struct llvm_text *text, const struct llvm_naming *naming,
                          const struct target *target);
void llvm_text_free(struct llvm_text *text);

#endif
