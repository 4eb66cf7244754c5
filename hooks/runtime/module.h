/* SPDX-License-Identifier: 0BSD */
/*
 * The state of one binary's runtime that `profctl flush` sees from outside. Its layout is the same
 * for every word size, and changes only with HOOK_NOTE_TYPE.
 *
 * Counters are never reset: that would race with the threads that add to them. Each save writes the
 * difference from the snapshot that was saved last. A flush does the same from outside, and leaves
 * its snapshot in the part's inbox as an offer, which the program's next save takes up.
 */
#ifndef HOOK_MODULE_H
#define HOOK_MODULE_H

#include "format.h"

enum { HOOK_MAX_PARTS = 32, HOOK_PATH_SIZE = 4096, HOOK_REVISION = 2 };

/* The inbox holds two, so that a new one can be written while the last is in force. */
struct hook_offer {
    uint32_t generation; /* it is in force only during this generation of its part */
    uint32_t confirmed;  /* not 0 once the flush has stored it; till then it may be withdrawn */
    struct run_record snapshot;
};

struct hook_part {
    uint64_t package, root;
    uint64_t file_id;
    uint64_t saved;             /* the address of the last snapshot; 0 before the first save */
    uint64_t inbox, offer_size; /* its address, and the room for each offer */
    uint32_t generation;        /* odd while the program is saving, and after its last save */
    uint32_t seen;              /* hook_offer_id of the last offer that a save has seen */
    char family[HOOK_FAMILY_SIZE];
    uint8_t offer; /* 1 or 2 selects one in the inbox; a byte, so that it is written at once */
    uint8_t repeats_runs; /* an earlier part has the same package; see struct run_header */
    uint8_t padding[6];
};

struct hook_module {
    uint32_t part_count; /* 0 until the runtime has started */
    uint16_t secure;     /* a setuid program, or the like */
    uint16_t revision;   /* HOOK_REVISION; 0 or 1 in the first release */
    uint64_t address;    /* its own: a binary that is merely mapped has none */
    uint64_t member;     /* its place in the ring of the process's runtimes, or 0 */
    struct hook_part parts[HOOK_MAX_PARTS];
    char store[HOOK_PATH_SIZE]; /* the one in force */
};

static inline uint32_t hook_offer_id(uint32_t generation, uint8_t offer)
{
    return generation << 1 | offer;
}

static inline uint64_t hook_offer_address(const struct hook_part *part, uint8_t offer)
{
    return part->inbox + (offer == 2 ? part->offer_size : 0);
}

static inline int32_t hook_module_distance(const struct hook_note *note)
{
    int32_t distance;
    __builtin_memcpy(&distance, note->module, sizeof distance);
    return distance;
}

/*
 * The note in one PT_NOTE segment, or NULL. One that a static library brought gives way to the
 * binary's own. `swap` is for the other byte order.
 *
 * It searches, since a walk from note to note needs the padding of each, and mold puts notes that
 * are padded to 4 and to 8 bytes into one segment.
 */
static inline const struct hook_note *hook_find_note(const uint8_t *at, size_t left, bool swap)
{
    uint32_t head[3] = {sizeof HOOK_NOTE_OWNER, sizeof(struct hook_note), HOOK_NOTE_TYPE};
    for (unsigned i = 0; swap && i < 3; i++)
        head[i] = __builtin_bswap32(head[i]);
    const size_t content = sizeof head + sizeof HOOK_NOTE_OWNER;
    const struct hook_note *found = NULL;
    for (; left >= content + sizeof *found; at += 4, left -= 4) {
        if (__builtin_memcmp(at, head, sizeof head) != 0 ||
            __builtin_memcmp(at + sizeof head, HOOK_NOTE_OWNER, sizeof HOOK_NOTE_OWNER) != 0)
            continue;
        found = (const struct hook_note *)(at + content);
        if (!(le32_get(found->identity.flags) & HOOK_EMBEDDED))
            break;
    }
    return found;
}

#endif
