/* SPDX-License-Identifier: 0BSD */
/* The parts of this binary. The caller holds the binary's lock, with signals blocked. */
#ifndef HOOK_PART_H
#define HOOK_PART_H

#include "hook.h"
#include "save.h"

/* Defined by note.c. The name carries the version, as a static library may bring an older core. */
extern HIDDEN const struct hook_identity profctl_identity_v1;
extern HIDDEN struct hook_module profctl_module_v1;

struct binary_size {
    uint64_t code, data;
};

/* False if no family has added a part. With `confined`, makes no system call. */
HOOK_INTERNAL bool parts_start(struct binary_size size, bool confined);
/*
 * The same for a guest (see guest.h), whose other functions here then make no system call, unless
 * they free memory. With `filtered` it only maps memory, and its counts are left to a flush.
 */
HOOK_INTERNAL bool parts_start_as_guest(struct binary_size size, bool filtered);
/* Sleeps, or in a guest spins, for 2^round milliseconds. */
HOOK_INTERNAL void parts_pause(unsigned round);
/* `name` ends in '='. NULL if it is unset or empty, and in a setuid program. */
HOOK_INTERNAL const char *trusted_variable(const char *name);
/* Whether a save could have anything to add. Needs no lock, and makes no system call. */
HOOK_INTERNAL bool parts_have_news(void);
HOOK_INTERNAL void parts_save(void);
HOOK_INTERNAL void parts_confine(void);
/* In the child of a fork: all counts so far are the parent's to save. Makes no system call. */
HOOK_INTERNAL void parts_disown(void);
HOOK_INTERNAL void parts_finish(bool free_memory);

#endif
