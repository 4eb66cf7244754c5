/* SPDX-License-Identifier: 0BSD */
/* What the runtime's core offers to the objects that are linked with it. Nothing is exported. */
#ifndef HOOK_HOOK_H
#define HOOK_HOOK_H

#include "walk.h"

#define HIDDEN __attribute__((visibility("hidden")))

/* The core starts after the families have added their parts, and saves after all other destructors.
 */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
#endif
#define HOOK_ADD_PRIORITY 100
#define HOOK_START_PRIORITY 101
#define HOOK_FINISH_PRIORITY 99

/* What the start files call this binary, or NULL in a link without them. */
extern HIDDEN __attribute__((weak)) void *__dso_handle;
#define HOOK_OWN_HANDLE (&__dso_handle ? __dso_handle : NULL)

/* A static library may bring a family or a core of an earlier release, so this never changes. */
struct hook_family {
    char name[HOOK_FAMILY_SIZE];
    hook_walker *walk;
    /*
     * Optional. System calls may be fatal from now on, so provide whatever the compiler's own
     * profiling code would allocate for this many value sites.
     */
    void (*confine)(uint64_t sites);
};

/*
 * A part is one family's counters for one package (0 for the binary's own), and has its own run
 * file. Gives the place of the part's root, which is 0 when the part is new; NULL if there are too
 * many.
 */
HIDDEN uint64_t *profctl_add_part(const struct hook_family *family, uint64_t package);

/* Optional: gives back what a family's `confine` last provided, as the library is unloaded. */
HIDDEN __attribute__((weak)) void profctl_release_provided(void);

enum hook_event {
    HOOK_SAVE,        /* the process may be about to end, or to lose access to the store */
    HOOK_SWITCH_USER, /* the effective user is about to change, perhaps only for a while */
    HOOK_CONFINE,     /* a system call filter is about to be installed */
    HOOK_RELEASE,     /* installing it has failed */
    HOOK_EXIT, /* the program's destructors have run, so no library will be unmapped any more */
};

/* Tells every instrumented binary in the process. Safe in a signal handler. */
HIDDEN void profctl_announce(enum hook_event event);

#endif
