/* Which code each sampled process has at which address, kept up to date from perf's records. */
#ifndef SAMPLE_PROCESSES_H
#define SAMPLE_PROCESSES_H

#include "sample/events.h"
#include "sample/modules.h"

struct region {
    uint64_t start, end, bias;
    struct module *module;
};

struct process {
    pid_t pid;
    long threads;
    char name[16];
    VEC(struct region) regions; /* sorted, and without overlaps */
};

/* Start with {.modules.debug_dirs = ...}. */
struct processes {
    struct modules modules;
    VEC(struct process) live; /* sorted by ID */
};

/*
 * A process that no record has announced is read from /proc. NULL when memory is short; valid until
 * the next call of either function.
 */
struct process *processes_get(struct processes *processes, pid_t pid);
/* Follows any record but a sample; false when memory is short. */
bool processes_update(struct processes *processes, struct event_record *record);
void processes_free(struct processes *processes);

const struct region *process_region(const struct process *process, uint64_t address);

#endif
