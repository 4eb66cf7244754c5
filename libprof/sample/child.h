/*
 * The sampled command. Only ptrace can show a thread's stack at the moment of its death without
 * putting code into the program, so the command's own threads are traced; its children are not.
 */
#ifndef SAMPLE_CHILD_H
#define SAMPLE_CHILD_H

#include <signal.h>

#include "base/error.h"

struct child {
    pid_t pid;
    bool ended;
    bool stopped; /* by job control */
    int wait_status;
    int trace_error;     /* why ptrace was refused, or 0 */
    bool lost_privilege; /* it became a setuid program, which tracing keeps unprivileged */
    /* The rest is private. */
    int gate;
    bool captured;
    pid_t receivers[NSIG]; /* the thread that last got each signal */
};

/* Forks, with the given signal mask and SIGCHLD action; the command waits for child_release. */
bool child_start(struct child *child, char *const *argv, const sigset_t *mask,
                 const struct sigaction *on_child, prof_error *err);
/* Does nothing for a program that tracing would rob of its privileges. */
void child_trace(struct child *child, const char *program);
void child_release(struct child *child);
/*
 * Handles all that has happened to it, without waiting. Calls `on_death` while a thread that a
 * signal is killing can still be read; a later call supersedes an earlier one.
 */
void child_attend(struct child *child, void (*on_death)(void *context, pid_t thread),
                  void *context);
/* Reaps a command that was never released. Gives errno if exec failed, else 0. */
int child_finish(struct child *child);

#endif
