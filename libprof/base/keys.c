#include "base/keys.h"

#include <string.h>

enum { FIRST_SLOTS = 4096, MOST_SLOTS_KEPT = 1 << 15, PREFETCH_AHEAD = 16 };

static void place(struct keys *keys, uint32_t number)
{
    size_t at = (size_t)keys->hashes.at[number];
    while (keys->slots[at & (keys->slot_count - 1)])
        at++;
    keys->slots[at & (keys->slot_count - 1)] = number + 1;
}

static bool grow(struct keys *keys)
{
    const size_t count = keys->slots ? keys->slot_count * 2 : FIRST_SLOTS;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(keys->slots);
    keys->slots = slots;
    keys->slot_count = count;
    for (uint32_t number = 0; number < keys->hashes.len; number++) {
        if (number + PREFETCH_AHEAD < keys->hashes.len)
            keys_prefetch(keys, keys->hashes.at[number + PREFETCH_AHEAD]);
        place(keys, number);
    }
    return true;
}

uint32_t keys_add(struct keys *keys, uint64_t hash)
{
    const size_t number = keys->hashes.len;
    if (number >= INT32_MAX || (number * 2 >= keys->slot_count && !grow(keys)) ||
        !vec_add_quickly(&keys->hashes, hash))
        return KEYS_NONE;
    place(keys, (uint32_t)number);
    return (uint32_t)number;
}

void keys_clear(struct keys *keys)
{
    keys->hashes.len = 0;
    if (keys->slot_count > MOST_SLOTS_KEPT)
        keys_free(keys);
    else if (keys->slots)
        memset(keys->slots, 0, keys->slot_count * sizeof *keys->slots);
}

void keys_free(struct keys *keys)
{
    vec_free(&keys->hashes);
    free(keys->slots);
    *keys = (struct keys){0};
}
