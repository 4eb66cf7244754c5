#include "report/flame.h"

#include <string.h>

/* Counts from 1; 0 when memory is short. */
static uint32_t name_number(struct flame *flame, const char *name)
{
    uint64_t *number = map_put(&flame->name_numbers, hash_str(name));
    if (number && !*number) {
        *number = flame->name_numbers.len;
        buf_add_cstr(&flame->names, name);
    }
    return number && !flame->names.failed ? (uint32_t)*number : 0;
}

uint32_t flame_child(struct flame *flame, uint32_t parent, const char *name)
{
    const struct flame_node node = {.parent = parent, .name = name_number(flame, name)};
    const struct flame_node *child =
        vec_intern(&flame->nodes, &flame->children, (uint64_t)parent << 32 | node.name, &node);
    flame->failed |= !node.name || !child;
    return flame->failed ? FLAME_ROOT : (uint32_t)(child - flame->nodes.at) + 1;
}

void flame_add(struct flame *flame, uint32_t node, double self)
{
    if (node != FLAME_ROOT)
        flame->nodes.at[node - 1].self += self;
}

void flame_free(struct flame *flame)
{
    vec_free(&flame->nodes);
    buf_free(&flame->names);
    map_free(&flame->name_numbers);
    map_free(&flame->children);
}

void flame_write_json(const struct flame *flame, struct json *json)
{
    json_array(json, "names");
    json_str(json, NULL, "all");
    for (size_t at = 0; at < flame->names.len; at += strlen(flame->names.data + at) + 1)
        json_str(json, NULL, flame->names.data + at);
    json_end_array(json);
    json_array(json, "nodes");
    vec_each (node, &flame->nodes) {
        json_u64(json, NULL, node->parent);
        json_u64(json, NULL, node->name);
        json_double(json, NULL, node->self);
    }
    json_end_array(json);
}
