/* A buffer that the kernel fills with perf records. */
#ifndef SAMPLE_RING_H
#define SAMPLE_RING_H

#include <linux/perf_event.h>

#include "base/buf.h"

struct ring {
    struct perf_event_mmap_page *control; /* the data follows it */
    size_t size;
    uint64_t head, tail;
};

struct ring_record {
    struct perf_event_header header;
    uint64_t time;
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
/* Looks at the oldest record, whose sample_type must start with TID and TIME; false if none. */
bool ring_peek(const struct ring *ring, struct ring_record *out);
/* What follows that record's header; valid until ring_skip. */
struct cursor ring_body(const struct ring *ring, const struct ring_record *record,
                        struct ring_scratch *scratch);
void ring_skip(struct ring *ring, const struct ring_record *record);

#endif
