/* A buffer that the kernel fills with perf records. */
#ifndef SAMPLE_RING_H
#define SAMPLE_RING_H

#include "sample/events.h"

struct ring {
    struct perf_event_mmap_page *control; /* the data follows it */
    size_t size;
    uint64_t head, tail;
};

/* A record's size has 16 bits. */
struct ring_scratch {
    uint8_t bytes[UINT16_MAX];
};

/* `size` is a power of two. Sets errno on failure. */
bool ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);

/* Takes note of what has been written so far. */
void ring_refresh(struct ring *ring);
/* The header and time of the oldest record, whose sample_type starts with TID and TIME, if any. */
bool ring_peek(const struct ring *ring, struct event_record *out);
/* What follows that record's header; valid until ring_skip. */
struct cursor ring_body(const struct ring *ring, const struct event_record *record,
                        struct ring_scratch *scratch);
void ring_skip(struct ring *ring, const struct event_record *record);

#endif
