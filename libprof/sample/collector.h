/*
 * Unwinds samples as they arrive and counts their stacks, so that memory grows with the variety of
 * stacks and not with time. Addresses get their names once, at the end.
 */
#ifndef SAMPLE_COLLECTOR_H
#define SAMPLE_COLLECTOR_H

#include "sample/unwind.h"

enum { COLLECTOR_MAX_NODES = 1 << 22 };

/* A place in code or, if `label` is set, a program's name or a mark. */
struct site {
    struct place place;
    const char *label;
};

/* Zeroed, then `has_chains` and `processes` set. Functions give false when memory is short. */
struct collector {
    bool has_chains; /* samples hold frame pointer chains, not stacks */
    struct processes processes;
    VEC(struct site) sites;
    struct calltree stacks;    /* of sites */
    VEC(uint32_t) fatal_sites; /* innermost first */
    bool overflowed;           /* some stacks were cut short, as the tree is full */
    struct map site_numbers;
    struct unwinder unwinder;
    struct backtrace backtrace;
};

/* An event_handler. */
bool collector_handle(void *collector, struct event_record *record);
/* Keeps the stack of a dying thread that ptrace has stopped, in place of any earlier one. */
bool collector_capture(struct collector *collector, pid_t pid, pid_t thread);
/*
 * Adds the collector's stacks to the recording, and its fatal stack to `crash` unless that is NULL.
 * Closes the modules. False when memory is short.
 */
bool collector_name_stacks(struct collector *collector, struct recording *recording,
                           struct crash *crash);
void collector_free(struct collector *collector);

#endif
