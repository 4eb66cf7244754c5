#include "sample/ring.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool ring_map(struct ring *ring, int fd, size_t size)
{
    void *start =
        mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    *ring = (struct ring){.control = start == MAP_FAILED ? NULL : start, .size = size};
    return ring->control != NULL;
}

void ring_unmap(struct ring *ring)
{
    if (ring->control)
        munmap(ring->control, (size_t)getpagesize() + ring->size);
    *ring = (struct ring){0};
}

void ring_refresh(struct ring *ring)
{
    ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

/* Records are made of 8-byte words, and a word never wraps around. */
static const uint8_t *word_at(const struct ring *ring, uint64_t position)
{
    return (const uint8_t *)ring->control + (size_t)getpagesize() + (position & (ring->size - 1));
}

bool ring_peek(const struct ring *ring, struct event_record *out)
{
    if (ring->tail == ring->head)
        return false;
    memcpy(&out->header, word_at(ring, ring->tail), sizeof out->header);
    const uint64_t offset = out->header.type == PERF_RECORD_SAMPLE
                                ? sizeof out->header + 2 * sizeof(uint32_t)
                                : out->header.size - sizeof out->time;
    memcpy(&out->time, word_at(ring, ring->tail + offset), sizeof out->time);
    return true;
}

struct cursor ring_body(const struct ring *ring, const struct event_record *record,
                        struct ring_scratch *scratch)
{
    const uint64_t start = ring->tail + sizeof record->header;
    const size_t len = record->header.size - sizeof record->header;
    const size_t to_end = ring->size - (size_t)(start & (ring->size - 1));
    if (len <= to_end)
        return cursor_over(word_at(ring, start), len);
    memcpy(scratch->bytes, word_at(ring, start), to_end);
    memcpy(scratch->bytes + to_end, word_at(ring, 0), len - to_end);
    return cursor_over(scratch->bytes, len);
}

void ring_skip(struct ring *ring, const struct event_record *record)
{
    ring->tail += record->header.size;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}
