/* SPDX-License-Identifier: 0BSD */
/* Standing in for the calls that end or confine a process, through the linker's --wrap. */
#ifndef HOOK_WRAP_H
#define HOOK_WRAP_H

#include "hook.h"

/* A program's own wrapper of the same call comes first. */
#define WRAPPER HIDDEN __attribute__((weak))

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

#endif
