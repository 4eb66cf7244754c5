/* The DWARF expressions of call frame information, which libdw decodes but does not evaluate. */
#ifndef SAMPLE_EXPRESSION_H
#define SAMPLE_EXPRESSION_H

#include <elfutils/libdw.h>

#include "sample/machine.h"

/* A thread's stack: a copy that starts at `address`, or, if `thread` is set, that of a tracee. */
struct stack_memory {
    uint64_t address;
    struct cursor copy;
    pid_t thread;
};

struct expression_context {
    const struct registers *registers;
    const struct stack_memory *memory;
    uint64_t frame_address;
};

bool stack_memory_read(const struct stack_memory *memory, uint64_t address, uint64_t *word);
/* False if the expression is malformed, branches, or needs memory that is not there. */
bool expression_value(const struct expression_context *context, const Dwarf_Op *ops, size_t count,
                      uint64_t *value);
/* The value at the location that the expression describes. */
bool expression_load(const struct expression_context *context, const Dwarf_Op *ops, size_t count,
                     uint64_t *value);

#endif
