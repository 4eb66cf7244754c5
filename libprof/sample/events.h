/* The kernel's perf events: opening them, and reading their records in the order they happened. */
#ifndef SAMPLE_EVENTS_H
#define SAMPLE_EVENTS_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/buf.h"

struct events;

struct event_options {
    uint32_t frequency;
    uint32_t stack_bytes; /* copied with each sample; 0 follows frame pointers instead */
    bool from_exec;       /* start when the thread calls exec */
    bool survey;          /* at least cost: by the clock, one frame, and inodes for build IDs */
};

/* Samples hold TID, TIME, and then CALLCHAIN, or REGS_USER and STACK_USER. */
struct event_record {
    struct perf_event_header header;
    uint64_t time; /* CLOCK_MONOTONIC, in nanoseconds */
    struct cursor body;
};

/* False when memory is short. PERF_RECORD_LOST comes only for records other than samples. */
typedef bool event_handler(void *context, struct event_record *record);

struct events *events_open(const struct event_options *options, prof_error *err);
enum { EVENTS_EVERY_THREAD = -1 };
/* Samples the thread, and those it starts later. A thread that has gone is no error. */
bool events_attach(struct events *events, pid_t thread, prof_error *err);
void events_close(struct events *events);

/* Becomes readable when it is time to drain. */
int events_descriptor(const struct events *events);
bool events_drain(struct events *events, event_handler *handle, void *context);
/* Ends sampling; what is in the buffers can still be drained. */
void events_stop(struct events *events);

/* "cycles" or "cpu-clock". */
const char *events_name(const struct events *events);
/* Samples that did not fit the buffers. */
uint64_t events_lost(const struct events *events);
/* Whether the kernel paused sampling because it took too much time. */
bool events_throttled(const struct events *events);

uint64_t events_now(void);

#endif
