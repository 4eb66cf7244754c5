/*
 * Reads each process's CPU time from /proc, for want of samples. A library's time goes to the
 * program that calls it, and a process that lives between two readings is missed.
 */
#ifndef SURVEY_POLLER_H
#define SURVEY_POLLER_H

#include "plan/usage.h"

/* Zeroed is new. */
struct poller {
    struct map ticks; /* of each process, at the last reading */
    bool has_read;
};

/* Adds the time since the last call, without owners; the first call adds none. */
bool poller_collect(struct poller *poller, struct usage *usage, prof_error *err);
void poller_clear(struct poller *poller);

#endif
