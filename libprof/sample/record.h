/* Sampling a command or a running process. */
#ifndef SAMPLE_RECORD_H
#define SAMPLE_RECORD_H

#include <sys/types.h>

#include "sample/recording.h"

enum {
    SAMPLE_DEFAULT_FREQUENCY = 1000,
    SAMPLE_DEFAULT_STACK_BYTES = 32768,
    SAMPLE_MAX_STACK_BYTES = 65000, /* a whole sample must fit in 64 KiB */
};

struct sample_options {
    char *const *argv; /* the command; NULL to sample `pid` */
    pid_t pid;
    double seconds; /* how long to sample `pid`; 0 is until it ends or we are interrupted */
    uint32_t frequency;
    uint32_t stack_bytes; /* 0 follows frame pointers */
    bool trace_crashes;
    char *const *debug_dirs;
    const struct warner *warner;
};

/* How the command ended, whether or not sampling worked. */
struct sample_outcome {
    int status; /* as a shell reports it; 0 if it was never started */
    int signal;
};

/*
 * Fills an empty recording. The caller must have one thread and no children. Signals that processes
 * send meanwhile are passed on to the command. They stay blocked afterwards, so that the caller
 * gets to save the recording.
 */
bool sample_record(const struct sample_options *options, struct recording *recording,
                   struct sample_outcome *outcome, prof_error *err);

#endif
