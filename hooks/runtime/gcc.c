/* SPDX-License-Identifier: 0BSD */
/* GCC's counters. gcc_alone.c or gcc_beside.c brings them here. */
#include "gcc.h"

#include <sys/mman.h>

#include "gcc_walk.h"

struct gcc_value_node {
    int64_t value, count;
    struct gcc_value_node *next;
};

/* Where libgcov's value profilers get their list nodes. They map more when these run out. */
extern HIDDEN struct gcc_value_node *__gcov_kvp_dynamic_pool;
extern HIDDEN unsigned __gcov_kvp_dynamic_pool_index, __gcov_kvp_dynamic_pool_size;

static void *provided;
static size_t provided_size;

static void provide_value_nodes(uint64_t sites)
{
    const unsigned used = __gcov_kvp_dynamic_pool_index, size = __gcov_kvp_dynamic_pool_size;
    /* What is left may be another part's share. */
    const uint64_t count = sites * GCC_SITE_VALUES + (used < size ? size - used : 0) + 1024;
    if (!sites || count > INT32_MAX / sizeof(struct gcc_value_node))
        return;
    const size_t bytes = (size_t)count * sizeof(struct gcc_value_node);
    void *nodes = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (nodes == MAP_FAILED)
        return;
    provided = nodes;
    provided_size = bytes;
    /* The index stays, so that a thread in the midst of taking a node gets one of its own. */
    __atomic_store_n(&__gcov_kvp_dynamic_pool, (struct gcc_value_node *)nodes - used,
                     __ATOMIC_SEQ_CST);
    __atomic_store_n(&__gcov_kvp_dynamic_pool_size, used + (unsigned)count, __ATOMIC_SEQ_CST);
}

void profctl_release_provided(void)
{
    if (provided)
        munmap(provided, provided_size);
}

HOOK_FAST_WALKER(fast_walk, gcc_walk)

static const struct hook_family family = {"gcc", fast_walk, provide_value_nodes};

static bool has_unit_prefix(const char *name)
{
    for (const char *prefix = HOOK_UNIT_PREFIX; *prefix; prefix++, name++)
        if (*name != *prefix)
            return false;
    return true;
}

bool profctl_gcc_adopt(void *unit)
{
    const struct gcc_unit fields = gcc_unit_at(NULL, (address)unit);
    if (!fields.kinds || !has_unit_prefix(*(const char **)fields.name))
        return false;
    uint64_t *root = profctl_add_part(&family, gcc_package_id(NULL, &fields));
    if (root) {
        ((address *)unit)[1] = (address)*root;
        *root = (address)unit;
    }
    return true;
}
