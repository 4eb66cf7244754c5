#include "sample/machine.h"

#include <elf.h>
#include <linux/perf_event.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* Where each register is among perf's, and among the words of NT_PRSTATUS. */
#if defined(__x86_64__)
static const uint8_t in_perf[REGISTER_COUNT] = {0,  3,  2,  1,  4,  5,  6,  7, 16,
                                                17, 18, 19, 20, 21, 22, 23, 8};
static const uint8_t in_ptrace[REGISTER_COUNT] = {10, 12, 11, 5, 13, 14, 4, 19, 9,
                                                  8,  7,  6,  3, 2,  1,  0, 16};
#define PERF_NUMBER(dwarf) in_perf[dwarf]
#define PTRACE_WORD(dwarf) in_ptrace[dwarf]
enum { PTRACE_WORDS = 27, ADDRESS_BITS = 57, LINK_REGISTER = -1 };
#else
#define PERF_NUMBER(dwarf) (dwarf)
#define PTRACE_WORD(dwarf) (dwarf)
enum { PTRACE_WORDS = 34, ADDRESS_BITS = 48, LINK_REGISTER = MACHINE_SUPPORTED ? 30 : -1 };
#endif

uint64_t machine_register_mask(void)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        mask |= UINT64_C(1) << PERF_NUMBER(i);
    return mask;
}

bool machine_take_registers(struct cursor *in, struct registers *out)
{
    const uint64_t abi = cursor_u64(in);
    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return false;
    uint64_t values[64] = {0};
    for (uint64_t mask = machine_register_mask(); mask; mask &= mask - 1)
        values[__builtin_ctzll(mask)] = cursor_u64(in);
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        out->value[i] = values[PERF_NUMBER(i)];
    out->native = abi == PERF_SAMPLE_REGS_ABI_64;
    return !in->failed;
}

bool machine_read_registers(pid_t thread, struct registers *out)
{
    uint64_t words[PTRACE_WORDS];
    struct iovec place = {words, sizeof words};
    if (ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &place) != 0 ||
        place.iov_len != sizeof words)
        return false;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        out->value[i] = words[PTRACE_WORD(i)];
    out->native = true;
    return true;
}

uint64_t machine_plain_address(uint64_t address)
{
    return address & ((UINT64_C(1) << ADDRESS_BITS) - 1);
}

bool machine_pushes_return(const struct registers *registers, uint64_t *address)
{
    *address = registers->value[LINK_REGISTER < 0 ? 0 : LINK_REGISTER];
    return LINK_REGISTER < 0;
}
