/* SPDX-License-Identifier: 0BSD */
/*
 * The kernel, as the runtime uses it. Calls go past libc's functions, which the program may have
 * replaced, fakeroot and build sandboxes intercept, and thread cancellation acts on.
 */
#ifndef HOOK_SYSTEM_H
#define HOOK_SYSTEM_H

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format.h"

/* The core is compiled as one unit, with this defined as `static`. libprof compiles it in pieces.
 */
#ifndef HOOK_INTERNAL
#define HOOK_INTERNAL
#endif

/* Zeroed memory from the kernel. Zeroed is empty. */
struct space {
    uint8_t *data;
    size_t size;
    bool borrowed; /* a piece of another space, which releasing leaves alone */
};

HOOK_INTERNAL bool space_get(struct space *space, uint64_t size);
HOOK_INTERNAL void space_release(struct space *space);

/* Follows no link in the name's last part, and never waits. Created files are private. */
HOOK_INTERNAL int sys_open(int dir, const char *name, int flags);
/* Accepts -1, and keeps errno. */
HOOK_INTERNAL void sys_close(int fd);
/* With the name "", describes `dir` itself. */
HOOK_INTERNAL bool sys_stat(int dir, const char *name, struct stat *status);
HOOK_INTERNAL bool sys_read_all(int fd, void *data, size_t size);
/* One write, so that it is not mixed with another's. Signals must be blocked. */
HOOK_INTERNAL bool sys_write(int fd, const void *data, size_t size);
HOOK_INTERNAL bool sys_rename(int dir, const char *from, const char *to);
/* The same, but fails with EEXIST rather than replace. */
HOOK_INTERNAL bool sys_rename_new(int dir, const char *from, const char *to);
HOOK_INTERNAL void sys_remove(int dir, const char *name, int flags);
HOOK_INTERNAL uid_t sys_user(void);
HOOK_INTERNAL uint64_t sys_random(void);
/* Sleeps 2^round milliseconds. */
HOOK_INTERNAL void sys_pause(unsigned round);

/* A signal mask as the kernel takes it. */
struct signal_set {
    unsigned long words[128 / 8 / sizeof(long)];
};

HOOK_INTERNAL void sys_block_signals(struct signal_set *before);
HOOK_INTERNAL void sys_restore_signals(const struct signal_set *before);

/* These add to a name in a buffer that is known to be large enough, and give its new end. */
HOOK_INTERNAL char *name_add(char *end, const char *text);
HOOK_INTERNAL char *name_add_decimal(char *end, uint32_t number);
HOOK_INTERNAL char *name_add_hex(char *end, uint64_t number);

#endif
