#include "sample/calltree.h"

/* No two nodes share one. */
static uint64_t key_of(uint32_t parent, uint32_t item)
{
    return keys_pair((uint64_t)parent << 32 | item, 0);
}

bool calltree_find(const struct calltree *tree, uint32_t *node, uint32_t item)
{
    const uint32_t found = keys_find(&tree->keys, key_of(*node, item));
    if (found != KEYS_NONE)
        *node = found;
    return found != KEYS_NONE;
}

bool calltree_descend(struct calltree *tree, uint32_t *node, uint32_t item)
{
    if (calltree_find(tree, node, item))
        return true;
    if (!vec_add(&tree->nodes, (struct call_node){.parent = *node, .item = item}))
        return false;
    *node = keys_add(&tree->keys, key_of(*node, item));
    return *node != KEYS_NONE;
}

void calltree_free(struct calltree *tree)
{
    vec_free(&tree->nodes);
    keys_free(&tree->keys);
}
