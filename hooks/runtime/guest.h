/* SPDX-License-Identifier: 0BSD */
/*
 * A guest is instrumented code in a program that profctl did not link. That program can install a
 * seccomp filter unseen, so a guest makes no system call after its constructor. It reserves its
 * memory there, and saves by adding to a table that it has mapped.
 */
#ifndef HOOK_GUEST_H
#define HOOK_GUEST_H

#include "system.h"

/* Whether a filter may be in force already. Makes only calls that the loader has just made. */
HOOK_INTERNAL bool guest_is_filtered(void);

/*
 * A byte that is 1 until the kernel empties it, as it does in every copy of the process, however
 * that is made. Gives `shared`, another guest's, if that will do; else a new one, or NULL.
 */
HOOK_INTERNAL uint8_t *guest_copy_mark(uint8_t *shared);
HOOK_INTERNAL void guest_release_mark(uint8_t *mark);

/* For the constructor of a library in a process that has unloaded some library before. */
HOOK_INTERNAL void guest_watch_for_unloading(void);
/* For the last destructor. True only within dlclose, which is about to call munmap itself. */
HOOK_INTERNAL bool guest_is_being_unloaded(void);
/* Spins for very roughly 2^round milliseconds. */
HOOK_INTERNAL void guest_pause(unsigned round);

#endif
