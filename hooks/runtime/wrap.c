/* SPDX-License-Identifier: 0BSD */
/* _exit, and the calls that install system call filters. */
#include "wrap.h"

#include <stdarg.h>
#include <sys/syscall.h>

_Noreturn void __real__exit(int status);
long __real_syscall(long number, ...);
int __real_prctl(int option, ...);

WRAPPER void __wrap__exit(int status)
{
    announce(HOOK_SAVE);
    __real__exit(status);
}

WRAPPER void __wrap__Exit(int status)
{
    __wrap__exit(status);
}

/* Older headers lack some of these. */
enum { PRCTL_SET_SECCOMP = 22, PRCTL_MODE_STRICT = 1, SECCOMP_STRICT = 0, SECCOMP_FILTER = 1 };
#ifndef SYS_seccomp
#define SYS_seccomp __NR_seccomp_fallback
#if defined(__x86_64__)
#define __NR_seccomp_fallback 317
#elif defined(__aarch64__)
#define __NR_seccomp_fallback 277
#else
#define __NR_seccomp_fallback (-1)
#endif
#endif

/* Calls with no filter only ask what the kernel can do. */
static bool prctl_confines(long option, long mode, long filter)
{
    return (int)option == PRCTL_SET_SECCOMP && (filter || (int)mode == PRCTL_MODE_STRICT);
}

static bool syscall_confines(long number, const long *arg)
{
    if (number == SYS_seccomp)
        return (int)arg[0] == SECCOMP_STRICT ? !(int)arg[1]
                                             : (int)arg[0] == SECCOMP_FILTER && arg[2];
    return number == SYS_prctl && prctl_confines(arg[0], arg[1], arg[2]);
}

static bool syscall_ends_access(long number)
{
#ifdef SYS_landlock_restrict_self
    if (number == SYS_landlock_restrict_self)
        return true;
#endif
    return number == SYS_exit_group || number == SYS_execve || number == SYS_pivot_root;
}

/* Like libc, these take as many arguments as there can be. */
#define TAKE_ARGUMENTS(last, arg)                                                                  \
    do {                                                                                           \
        va_list rest;                                                                              \
        va_start(rest, last);                                                                      \
        for (size_t i = 0; i < sizeof arg / sizeof *arg; i++)                                      \
            arg[i] = va_arg(rest, long);                                                           \
        va_end(rest);                                                                              \
    } while (0)

WRAPPER int __wrap_prctl(int option, ...)
{
    long arg[4];
    TAKE_ARGUMENTS(option, arg);
    const bool confines = prctl_confines(option, arg[0], arg[1]);
    if (confines)
        announce(HOOK_CONFINE);
    const int result = __real_prctl(option, arg[0], arg[1], arg[2], arg[3]);
    return confines ? (int)settle_filter(result) : result;
}

WRAPPER long __wrap_syscall(long number, ...)
{
    long arg[6];
    TAKE_ARGUMENTS(number, arg);
    const bool confines = syscall_confines(number, arg);
    if (confines || syscall_ends_access(number))
        announce(confines ? HOOK_CONFINE : HOOK_SAVE);
    const long result = __real_syscall(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
    return confines ? settle_filter(result) : result;
}
