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

/* For the constructor. `after_unloading`: the process has unloaded some library before. */
HOOK_INTERNAL void guest_arrive(bool filtered, bool after_unloading);
/* Whether this is a copy of the process, with its unsaved counts, that no fork handler has seen. */
HOOK_INTERNAL bool guest_is_unseen_copy(void);
/* For the child's fork handler. */
HOOK_INTERNAL void guest_seen_in_child(void);
/* For the last destructor. True only within dlclose, which is about to call munmap itself. */
HOOK_INTERNAL bool guest_is_being_unloaded(void);
HOOK_INTERNAL void guest_release(void);
/* Spins for very roughly 2^round milliseconds. */
HOOK_INTERNAL void guest_pause(unsigned round);

#endif
