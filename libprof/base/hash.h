/* The 64-bit hash behind every key (XXH3), and a table keyed by such hashes. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *data, size_t len);
uint64_t hash_str(const char *text);
/* Extend a hash with a further value; order matters. */
uint64_t hash_and_u64(uint64_t hash, uint64_t value);
uint64_t hash_and_str(uint64_t hash, const char *text);
/* An unpredictable, non-zero identifier. */
uint64_t hash_random(void);

/* Maps any 64-bit key to a 64-bit value. Zeroed is empty. */
struct map {
    struct map_slot *slots;
    size_t len, cap;
};

/* The value's place, until the next map_put; NULL if the key is absent. */
uint64_t *map_get(const struct map *map, uint64_t key);
/* The same, adding the key with the value 0 if need be; NULL when memory is short. */
uint64_t *map_put(struct map *map, uint64_t key);
bool map_set(struct map *map, uint64_t key, uint64_t value);
void map_free(struct map *map);

#endif
