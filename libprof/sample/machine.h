/* What sampling must know about the processor. Registers go by their DWARF numbers. */
#ifndef SAMPLE_MACHINE_H
#define SAMPLE_MACHINE_H

#include <stdint.h>
#include <sys/types.h>

#include "base/buf.h"

#if defined(__x86_64__)
enum { MACHINE_SUPPORTED = 1, REGISTER_COUNT = 17, REGISTER_SP = 7, REGISTER_PC = 16 };
#elif defined(__aarch64__) && defined(__AARCH64EL__)
enum { MACHINE_SUPPORTED = 1, REGISTER_COUNT = 33, REGISTER_SP = 31, REGISTER_PC = 32 };
#else
enum { MACHINE_SUPPORTED = 0, REGISTER_COUNT = 2, REGISTER_SP = 0, REGISTER_PC = 1 };
#endif

struct registers {
    uint64_t value[REGISTER_COUNT];
    bool native; /* false in a 32-bit process, whose stack is not unwound */
};

/* For perf_event_attr.sample_regs_user. */
uint64_t machine_register_mask(void);
/* Reads what that mask puts into a sample; false if the sample has no registers. */
bool machine_take_registers(struct cursor *in, struct registers *out);
/* Of a thread that ptrace has stopped. */
bool machine_read_registers(pid_t thread, struct registers *out);
/* A saved return address, without any signature in its upper bits. */
uint64_t machine_plain_address(uint64_t address);
/* Whether a call leaves its return address on the stack; if not, gives it in `address`. */
bool machine_pushes_return(const struct registers *registers, uint64_t *address);

#endif
