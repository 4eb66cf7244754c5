/* Counted stacks, stored as a tree so that common callers are kept once. */
#ifndef SAMPLE_CALLTREE_H
#define SAMPLE_CALLTREE_H

#include "base/keys.h"

/* The parent of the outermost nodes. */
#define CALLTREE_ROOT UINT32_MAX

/* A node comes after its parent. What `item` numbers is up to the tree's user. */
struct call_node {
    uint32_t parent, item;
    uint64_t count; /* of the stacks that end here */
};

/* Zeroed is empty. */
struct calltree {
    VEC(struct call_node) nodes;
    struct keys keys; /* numbered as the nodes are */
};

/* Moves `*node` to its child for `item`; false if there is none. */
bool calltree_find(const struct calltree *tree, uint32_t *node, uint32_t item);
/* The same, adding the child if it is new; false when memory is short. */
bool calltree_descend(struct calltree *tree, uint32_t *node, uint32_t item);
void calltree_free(struct calltree *tree);

#endif
