/* The counters of one shape, and the rule by which each kind merges. */
#include <string.h>

#include "profile/profile.h"

size_t shape_offset(const struct shape_key *key, enum counter_kind kind)
{
    size_t offset = 0;
    for (unsigned before = 0; before < kind; before++)
        offset += key->sizes[before];
    return offset;
}

enum counter_kind shape_kind_at(const struct shape_key *key, uint64_t slot)
{
    enum counter_kind kind = 0;
    while (kind < COUNTER_KINDS && slot >= key->sizes[kind])
        slot -= key->sizes[kind++];
    return kind;
}

int shape_key_order(const struct shape_key *a, const struct shape_key *b)
{
    if (a->checksum != b->checksum)
        return ORDER(a->checksum, b->checksum);
    if (a->graph_digest != b->graph_digest)
        return ORDER(a->graph_digest, b->graph_digest);
    for (unsigned kind = 0; kind < COUNTER_KINDS; kind++)
        if (a->sizes[kind] != b->sizes[kind])
            return ORDER(a->sizes[kind], b->sizes[kind]);
    return 0;
}

bool counter_is_site(enum counter_kind kind)
{
    return kind == COUNTER_VALUE || kind == COUNTER_CALL || kind == COUNTER_VTABLE;
}

bool counter_is_count(enum counter_kind kind)
{
    return kind <= COUNTER_AVERAGE || kind == COUNTER_VTABLE;
}

bool shape_add_counter(struct shape *shape, enum counter_kind kind, size_t slot, uint64_t value)
{
    if (!value)
        return true;
    if (!shape->counters)
        shape->counters = calloc(shape_offset(&shape->key, COUNTER_KINDS), sizeof value);
    if (!shape->counters)
        return false;
    uint64_t *counter = &shape->counters[slot];
    if (counter_is_count(kind))
        *counter = saturating_add(*counter, value);
    else if (kind != COUNTER_FIRST_RUN)
        *counter |= value;
    else if (!*counter || value < *counter)
        *counter = value;
    return true;
}

bool shape_add_value(struct shape *shape, uint32_t slot, uint64_t value, uint64_t count)
{
    if (!count)
        return true;
    size_t low = 0, high = shape->values.len;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        struct value_count *entry = &shape->values.at[middle];
        const int order =
            entry->slot != slot ? ORDER(entry->slot, slot) : ORDER(entry->value, value);
        if (order == 0) {
            entry->count = saturating_add(entry->count, count);
            return true;
        }
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    struct value_count *entry = vec_insert(&shape->values, low);
    if (entry)
        *entry = (struct value_count){slot, value, count};
    return entry != NULL;
}

bool shape_set_graph(struct shape *shape, const void *graph, size_t len)
{
    if (shape->graph || !len)
        return true;
    shape->graph = malloc(len);
    if (!shape->graph)
        return false;
    memcpy(shape->graph, graph, len);
    shape->graph_len = len;
    return true;
}

uint64_t shape_total(const struct shape *shape)
{
    uint64_t total = 0;
    for (size_t i = 0; shape->counters && i < shape->key.sizes[COUNTER_EDGE]; i++)
        total = saturating_add(total, shape->counters[i]);
    return total;
}

void shape_clear(struct shape *shape)
{
    free(shape->counters);
    free(shape->graph);
    vec_free(&shape->values);
    vec_free(&shape->contexts);
    *shape = (struct shape){0};
}
