/* SPDX-License-Identifier: 0BSD */
/* Standing in for the calls that end or confine a process, through the linker's --wrap. */
#ifndef HOOK_WRAP_H
#define HOOK_WRAP_H

#include <features.h>
#include <stdarg.h>

#include "hook.h"

/*
 * Weak, so that a program's own wrapper of the same call comes first. GNU ld also wraps the
 * unversioned references of the shared libraries that a program links, as all are with musl, and
 * then refuses a hidden wrapper. So libprof makes the "internal" ones visible in a program.
 */
#ifdef __GLIBC__
#define WRAPPER HIDDEN __attribute__((weak))
#else
#define WRAPPER __attribute__((weak, visibility("internal")))
#endif

/* A binary with no instrumented object gets the wrappers, but no core. */
#pragma weak profctl_announce

static inline void announce(enum hook_event event)
{
    /* Some targets cannot tell that a hidden function is absent, but all can with a pointer. */
    static void (*const volatile core)(enum hook_event) = profctl_announce;
    if (core)
        core(event);
}

#define WRAP(name, event, parameters, ...)                                                         \
    int __real_##name parameters;                                                                  \
    WRAPPER int __wrap_##name parameters                                                           \
    {                                                                                              \
        announce(event);                                                                           \
        return __real_##name(__VA_ARGS__);                                                         \
    }

/* Gives the result of a call that was announced with HOOK_CONFINE. */
static inline long settle_filter(long result)
{
    if (result < 0)
        announce(HOOK_RELEASE);
    return result;
}

enum { PRCTL_SET_SECCOMP = 22, PRCTL_MODE_STRICT = 1 };

/* Calls with no filter only ask what the kernel can do. */
static inline bool prctl_confines(long option, long mode, long filter)
{
    return (int)option == PRCTL_SET_SECCOMP && (filter || (int)mode == PRCTL_MODE_STRICT);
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

#define WRAP_PRCTL(name)                                                                           \
    int __real_##name(int option, ...);                                                            \
    WRAPPER int __wrap_##name(int option, ...)                                                     \
    {                                                                                              \
        long arg[4];                                                                               \
        TAKE_ARGUMENTS(option, arg);                                                               \
        const bool confines = prctl_confines(option, arg[0], arg[1]);                              \
        if (confines)                                                                              \
            announce(HOOK_CONFINE);                                                                \
        const int result = __real_##name(option, arg[0], arg[1], arg[2], arg[3]);                  \
        return confines ? (int)settle_filter(result) : result;                                     \
    }

#endif
