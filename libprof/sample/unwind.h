/* Finding the callers of a thread. */
#ifndef SAMPLE_UNWIND_H
#define SAMPLE_UNWIND_H

#include "sample/expression.h"
#include "sample/processes.h"

enum { UNWIND_MAX_FRAMES = 1024 };

/* An instruction, at the address that the module's symbols use. The module is NULL if unknown. */
struct place {
    struct module *module;
    uint64_t address;
};

struct backtrace {
    struct place places[UNWIND_MAX_FRAMES]; /* innermost first; a caller's is in its call */
    size_t len;
    bool truncated;
};

/* Remembers the rules for recent places, which are slow to look up. Zeroed is empty. */
struct unwinder {
    struct cached_rules {
        struct place place;
        Dwarf_Frame *rules;
    } cache[4096];
};

/* By call frame information. Nothing is guessed: without rules, the stack is truncated. */
void unwind_stack(struct unwinder *unwinder, const struct process *process,
                  struct registers registers, const struct stack_memory *memory,
                  struct backtrace *out);
/* From the frame pointers that the kernel followed, as a sample's CALLCHAIN has them. */
void unwind_chain(const struct process *process, struct cursor *chain, struct backtrace *out);
void unwinder_free(struct unwinder *unwinder);

uint64_t place_key(struct place place);

#endif
