/* What /proc says about running processes. One that has gone has no threads and no children. */
#ifndef SAMPLE_PROCFS_H
#define SAMPLE_PROCFS_H

#include <sys/types.h>

#include "base/vec.h"

typedef VEC(pid_t) pid_list;

/* A number in /proc/PID/status, or -1. */
long procfs_status(pid_t pid, const char *field);
/* False once it has ended, even if nobody has waited for it. */
bool procfs_is_running(pid_t pid);
/* These append, and fail only when memory is short. */
bool procfs_threads(pid_t pid, pid_list *out);
/* The process and its descendants, except the calling process. */
bool procfs_family(pid_t pid, pid_list *out);

#endif
