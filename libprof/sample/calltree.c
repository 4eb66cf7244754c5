#include "sample/calltree.h"

/* A `struct map` would take three times the memory, and the tree is most of the recorder's. */
static uint32_t *slot_for(const struct calltree *tree, uint32_t parent, uint32_t item)
{
    const uint64_t key = ((uint64_t)parent << 32 | item) * 0x9e3779b97f4a7c15;
    for (size_t at = (size_t)((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 32);; at++) {
        uint32_t *slot = &tree->slots[at & (tree->slot_count - 1)];
        const struct call_node *node = *slot ? &tree->nodes.at[*slot - 1] : NULL;
        if (!node || (node->parent == parent && node->item == item))
            return slot;
    }
}

static bool grow(struct calltree *tree)
{
    const size_t count = tree->slot_count ? tree->slot_count * 2 : 256;
    uint32_t *slots = count <= INT32_MAX ? calloc(count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    free(tree->slots);
    tree->slots = slots;
    tree->slot_count = count;
    for (uint32_t i = 0; i < tree->nodes.len; i++)
        *slot_for(tree, tree->nodes.at[i].parent, tree->nodes.at[i].item) = i + 1;
    return true;
}

bool calltree_find(const struct calltree *tree, uint32_t *node, uint32_t item)
{
    const uint32_t found = tree->slots ? *slot_for(tree, *node, item) : 0;
    if (found)
        *node = found - 1;
    return found != 0;
}

bool calltree_descend(struct calltree *tree, uint32_t *node, uint32_t item)
{
    if (calltree_find(tree, node, item))
        return true;
    if (tree->nodes.len * 2 >= tree->slot_count && !grow(tree))
        return false;
    if (!vec_add(&tree->nodes, (struct call_node){.parent = *node, .item = item}))
        return false;
    *slot_for(tree, *node, item) = (uint32_t)tree->nodes.len;
    *node = (uint32_t)tree->nodes.len - 1;
    return true;
}

void calltree_free(struct calltree *tree)
{
    vec_free(&tree->nodes);
    free(tree->slots);
    *tree = (struct calltree){0};
}
