/* SPDX-License-Identifier: 0BSD */
/*
 * The picker's system calls and its jump. It goes past libc, whose functions the program may have
 * replaced with ones that are not ready yet. A call that fails gives the negative error number.
 */
#ifndef PICKER_MACHINE_H
#define PICKER_MACHINE_H

#include <stdint.h>
#include <sys/syscall.h>

#if defined(__x86_64__)

#define RSEQ_SIGNATURE 0x53053053

static inline long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline char *thread_pointer(void)
{
    char *pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static inline _Noreturn void start_at(uintptr_t entry, void *stack)
{
    __asm__ volatile("mov %1, %%rsp; xor %%ebp, %%ebp; jmp *%0"
                     :
                     : "a"(entry), "c"(stack)
                     : "memory");
    __builtin_unreachable();
}

#elif defined(__aarch64__)

#define RSEQ_SIGNATURE 0xd428bc00

static inline long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline char *thread_pointer(void)
{
    return __builtin_thread_pointer();
}

static inline _Noreturn void start_at(uintptr_t entry, void *stack)
{
    register uintptr_t x16 __asm__("x16") = entry;
    __asm__ volatile("mov sp, %1; mov x29, 0; br %0" : : "r"(x16), "r"(stack) : "memory");
    __builtin_unreachable();
}

#else
#error "twins need x86-64 or AArch64"
#endif

#define KERNEL_WITH(number, a, b, c, d, e, f, ...)                                                 \
    kernel_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define kernel(...) KERNEL_WITH(__VA_ARGS__, 0, 0, 0, 0, 0, 0)

#endif
