/* Running other programs, and the clock that their spans are measured by. */
#ifndef BASE_PROC_H
#define BASE_PROC_H

#include "base/buf.h"

/* Zeroed but for `argv`, the program inherits everything. */
struct proc {
    char *const *argv;   /* argv[0] is looked up on PATH */
    const char *program; /* runs this file instead of argv[0] */
    char *const *env;    /* changes to the environment: NAME=VALUE sets, NAME unsets */
    const char *dir;
    struct buf *out, *errors;    /* collect standard output, standard error */
    bool quiet;                  /* no input, and what is not collected is discarded */
    bool out_to_stderr;          /* keeps our own standard output for results */
    bool errors_to_out;          /* as 2>&1 */
    void (*tick)(void *context); /* called after collecting output, and a few times a second */
    void *context;
};

struct proc_result {
    int status; /* as a shell reports it: 128 + the signal after a death by signal */
    int signal;
    int pid;
    uint64_t start_us, wall_us, cpu_us; /* CPU time includes waited-for descendants */
    uint64_t peak_kb;
};

/*
 * Fails only if the program could not be started. While it runs, SIGINT, SIGTERM and SIGHUP are
 * passed on to it, so that the caller gets to clean up.
 */
bool proc_run(const struct proc *proc, struct proc_result *result, prof_error *err);
/* Runs quietly, and fails with the program's last words unless it exits with 0. */
bool proc_check(struct proc proc, prof_error *err);
/* The same, for a program that inherits its folder and environment. `out` may be NULL. */
bool proc_output(char *const *argv, struct buf *out, prof_error *err);
/* From now on those signals are only noted between programs too. */
void proc_defer_stops(void);
/* The signal that asked us to stop, or 0. */
int proc_interrupted(void);

/* Microseconds since the epoch. */
uint64_t clock_now_us(void);

#endif
