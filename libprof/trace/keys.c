#include "trace/keys.h"

#include <string.h>

enum { FIRST_SLOTS = 256, MOST_SLOTS_KEPT = 1 << 15 };

static bool grow(struct keys *keys)
{
    const size_t count = keys->slots ? keys->slot_count * 2 : FIRST_SLOTS;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(keys->slots);
    keys->slots = slots;
    keys->slot_count = count;
    for (uint32_t number = 0; number < keys->hashes.len; number++)
        *keys_slot(keys, keys->hashes.at[number]) = number + 1;
    return true;
}

uint32_t keys_add(struct keys *keys, uint64_t hash)
{
    const size_t number = keys->hashes.len;
    if (number >= INT32_MAX || (number * 2 >= keys->slot_count && !grow(keys)) ||
        !vec_add_quickly(&keys->hashes, hash))
        return KEYS_NONE;
    *keys_slot(keys, hash) = (uint32_t)number + 1;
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
