/* SPDX-License-Identifier: 0BSD */
/* Wrappers for what every libc has. libprof lists their names for the linker. */
#include "wrap.h"

#include <sys/syscall.h>
#include <sys/types.h>

long __real_syscall(long number, ...);

/*
 * Each passes its call on under the same name. A static link also wraps libc's calls to itself, and
 * which of these is written in terms of another differs from libc to libc.
 */
#define WRAP_EXIT(name)                                                                            \
    _Noreturn void __real_##name(int status);                                                      \
    WRAPPER void __wrap_##name(int status)                                                         \
    {                                                                                              \
        announce(HOOK_SAVE);                                                                       \
        __real_##name(status);                                                                     \
    }

WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)
WRAP_EXIT(quick_exit)

typedef char *const *words;

WRAP(execv, HOOK_SAVE, (const char *path, words argv), path, argv)
WRAP(execvp, HOOK_SAVE, (const char *path, words argv), path, argv)
WRAP(execve, HOOK_SAVE, (const char *path, words argv, words env), path, argv, env)
WRAP(execvpe, HOOK_SAVE, (const char *path, words argv, words env), path, argv, env)
WRAP(fexecve, HOOK_SAVE, (int fd, words argv, words env), fd, argv, env)
WRAP(chroot, HOOK_SAVE, (const char *path), path)
WRAP(setuid, HOOK_SAVE, (uid_t user), user)
WRAP(seteuid, HOOK_SWITCH_USER, (uid_t user), user)

/* Servers switch their effective user for every request, and leave the real one alone. */
#define EVENT_FOR(real) ((real) == (uid_t)(-1) ? HOOK_SWITCH_USER : HOOK_SAVE)
WRAP(setreuid, EVENT_FOR(real), (uid_t real, uid_t user), real, user)
WRAP(setresuid, EVENT_FOR(real), (uid_t real, uid_t user, uid_t saved), real, user, saved)

enum exec_style { EXEC_PATH, EXEC_SEARCH, EXEC_ENVIRONMENT };

static int exec_list(enum exec_style style, const char *path, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *argv[count];
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    if (style == EXEC_ENVIRONMENT)
        return __wrap_execve(path, argv, va_arg(rest, words));
    return style == EXEC_SEARCH ? __wrap_execvp(path, argv) : __wrap_execv(path, argv);
}

#define WRAP_EXEC_LIST(name, style)                                                                \
    WRAPPER int __wrap_##name(const char *path, const char *first, ...)                            \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int result = exec_list(style, path, first, rest);                                    \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_EXEC_LIST(execl, EXEC_PATH)
WRAP_EXEC_LIST(execlp, EXEC_SEARCH)
WRAP_EXEC_LIST(execle, EXEC_ENVIRONMENT)

/* Older headers lack some of these. */
enum { SECCOMP_STRICT = 0, SECCOMP_FILTER = 1 };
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

WRAP_PRCTL(prctl)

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
