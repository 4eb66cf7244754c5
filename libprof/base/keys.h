/* Numbers 64-bit hashes 0, 1, 2... as they appear, in a third of the memory of a map. */
#ifndef BASE_KEYS_H
#define BASE_KEYS_H

#include <stdint.h>

#include "base/vec.h"

#define KEYS_NONE UINT32_MAX

/* vec_add without a call, for what is done for each span of a trace. */
#define vec_add_quickly(v, ...)                                                                    \
    ((v)->len < (v)->cap ? ((v)->at[(v)->len++] = (__VA_ARGS__), true) : vec_add(v, __VA_ARGS__))

/* Zeroed is empty. */
struct keys {
    VEC(uint64_t) hashes; /* by number */
    uint32_t *slots;      /* number + 1, or 0 */
    size_t slot_count;
};

static inline uint32_t keys_find(const struct keys *keys, uint64_t hash)
{
    for (size_t at = (size_t)hash; keys->slots; at++) {
        const uint32_t number = keys->slots[at & (keys->slot_count - 1)] - 1;
        if (number == KEYS_NONE || keys->hashes.at[number] == hash)
            return number;
    }
    return KEYS_NONE;
}

static inline void keys_prefetch(const struct keys *keys, uint64_t hash)
{
    if (keys->slots)
        __builtin_prefetch(&keys->slots[hash & (keys->slot_count - 1)]);
    __asm__ volatile(""); /* or GCC removes a loop that only prefetches */
}

/* For a hash that is not there yet. KEYS_NONE when memory is short. */
uint32_t keys_add(struct keys *keys, uint64_t hash);
void keys_clear(struct keys *keys);
void keys_free(struct keys *keys);

/* A key for an ordered pair, of which one at least is a hash. */
static inline uint64_t keys_pair(uint64_t first, uint64_t second)
{
    const uint64_t mixed = (first * 0x9e3779b97f4a7c15 ^ second) * 0xd6e8feb86659fd93;
    return mixed ^ mixed >> 32;
}

#endif
