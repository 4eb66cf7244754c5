/* Taking the counters of running programs from outside. Nothing is ever counted twice. */
#ifndef FLUSH_FLUSH_H
#define FLUSH_FLUSH_H

#include <sys/types.h>

#include "base/vec.h"
#include "object/note.h"

struct flushed_binary {
    pid_t pid;
    char name[HOOK_NAME_SIZE];
    bool had_news; /* it had counted something since it was last saved */
};

/* Zeroed is empty; free it with vec_free(&report->binaries). */
struct flush_report {
    VEC(struct flushed_binary) binaries;
    size_t failures; /* each was explained to the warner */
    size_t hidden;   /* processes that only root can look into */
};

/* Every instrumented binary in the process, each into the store that it saves to itself. */
bool flush_process(pid_t pid, const char *store, const struct warner *warner,
                   struct flush_report *report, prof_error *err);

/* The package's code in every process that saves to this store. Finding none is no error. */
bool flush_package(const char *package, const char *store, const struct warner *warner,
                   struct flush_report *report, prof_error *err);

#endif
