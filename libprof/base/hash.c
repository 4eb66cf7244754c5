#include "base/hash.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/* Inlined, so that the compiler wrapper has one library less to load. */
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

struct map_slot {
    uint64_t key, value;
    bool used;
};

uint64_t hash_bytes(const void *data, size_t len)
{
    return XXH3_64bits(data, len);
}

uint64_t hash_str(const char *text)
{
    return hash_bytes(text, strlen(text));
}

uint64_t hash_and_u64(uint64_t hash, uint64_t value)
{
    const uint64_t pair[2] = {htole64(hash), htole64(value)};
    return hash_bytes(pair, sizeof pair);
}

uint64_t hash_and_str(uint64_t hash, const char *text)
{
    return hash_and_u64(hash, hash_str(text));
}

uint64_t hash_random(void)
{
    uint64_t value = 0;
    if (getrandom(&value, sizeof value, GRND_NONBLOCK) != sizeof value) {
        struct timespec now = {0};
        clock_gettime(CLOCK_REALTIME, &now);
        value = hash_and_u64(hash_bytes(&now, sizeof now), (uint64_t)getpid());
    }
    return value ? value : 1;
}

static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
    size_t at = (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 24);
    for (;; at++) {
        struct map_slot *slot = &map->slots[at & (map->cap - 1)];
        if (!slot->used || slot->key == key)
            return slot;
    }
}

uint64_t *map_get(const struct map *map, uint64_t key)
{
    struct map_slot *slot = map->cap ? slot_for(map, key) : NULL;
    return slot && slot->used ? &slot->value : NULL;
}

static bool grow(struct map *map)
{
    struct map grown = {.len = map->len, .cap = map->cap ? map->cap * 2 : 16};
    grown.slots = calloc(grown.cap, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->cap; i++)
        if (map->slots[i].used)
            *slot_for(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

uint64_t *map_put(struct map *map, uint64_t key)
{
    if (map->len * 3 >= map->cap * 2 && !grow(map))
        return NULL;
    struct map_slot *slot = slot_for(map, key);
    if (!slot->used) {
        *slot = (struct map_slot){.key = key, .used = true};
        map->len++;
    }
    return &slot->value;
}

bool map_set(struct map *map, uint64_t key, uint64_t value)
{
    uint64_t *place = map_put(map, key);
    if (place)
        *place = value;
    return place != NULL;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
