/* The memory of another process, and the instrumented binaries in it. */
#ifndef FLUSH_REMOTE_H
#define FLUSH_REMOTE_H

#include <sys/types.h>

#include "base/hash.h"
#include "base/strv.h"
#include "base/vec.h"
#include "runtime/module.h"
#include "runtime/walk.h"

struct remote {
    pid_t pid;
    uid_t user; /* effective */
    gid_t group;
    int memory;
    size_t word_size; /* of the binary that is being walked */
    /* What walkers have read. It stays readable after the process has ended. */
    struct map pages;
    VEC(uint8_t *) page_data;
    uint64_t last_page, peeks;
    const uint8_t *last_data;
};

struct remote_binary {
    struct hook_identity identity;
    uint64_t module; /* the address of its struct hook_module */
    size_t word_size;
};

typedef VEC(struct remote_binary) remote_binary_list;

/* PROF_ERROR_NOT_FOUND if the process is gone. Call remote_close in any case. */
bool remote_open(struct remote *remote, pid_t pid, prof_error *err);
void remote_close(struct remote *remote);

/* These go straight to the process. */
bool remote_read(const struct remote *remote, uint64_t at, void *data, size_t size);
bool remote_write(const struct remote *remote, uint64_t at, const void *data, size_t size);
/* Makes the next walk read the process afresh. */
void remote_forget(struct remote *remote);

/* Finds them in memory, so their files may be gone. Free the list in any case. */
bool remote_find_binaries(const struct remote *remote, remote_binary_list *binaries,
                          prof_error *err);
/* The paths of the mapped files, which can be had with less permission than the memory. */
void remote_list_files(pid_t pid, struct strv *paths);

#endif
