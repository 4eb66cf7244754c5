/* SPDX-License-Identifier: 0BSD */
/*
 * The value profiler that Clang's instrumented code calls. With this, nothing is needed of
 * compiler-rt, whose own profiler prints when it runs out of room.
 */
#include "llvm_sections.h"

__attribute__((section(LLVM_LAYOUT_SECTION))) volatile uint8_t profctl_llvm_unrenamed_layout =
    LLVM_LAYOUTS;

struct value_node {
    uint64_t value, count;
    struct value_node *next;
};

/* From a pool that costs nothing until it is used, then from what the compiler has set aside. */
static struct value_node *new_node(void)
{
    enum { POOL_NODES = 1 << 15 };
    static struct value_node pool[POOL_NODES];
    static size_t taken;
    provide_sections();
    const size_t spare = ((address)spare_nodes_end - (address)spare_nodes_begin) / sizeof *pool;
    if (__atomic_load_n(&taken, __ATOMIC_RELAXED) >= POOL_NODES + spare)
        return NULL;
    const size_t index = __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED);
    if (index < POOL_NODES)
        return &pool[index];
    return index - POOL_NODES < spare
               ? (struct value_node *)(address)spare_nodes_begin + (index - POOL_NODES)
               : NULL;
}

static struct value_node **value_lists(address record)
{
    for (unsigned i = 0; i < LLVM_SECTIONS; i++) {
        const struct llvm_section section = section_at(i);
        if (record >= section.begin && record < section.end && section.layout < LLVM_LAYOUTS)
            return (struct value_node **)peek_word(
                NULL, record + llvm_fields_of((unsigned)section.layout, sizeof record).values);
    }
    return NULL;
}

/* A full list behaves as compiler-rt's does, so that the compiler is given the same values. */
static void count_value(uint64_t value, const void *record, uint32_t site)
{
    struct value_node **lists = value_lists((address)record);
    if (!lists)
        return;
    struct value_node **link = &lists[site], *rarest = NULL, *node;
    unsigned len = 0;
    for (; (node = __atomic_load_n(link, __ATOMIC_ACQUIRE)); link = &node->next, len++) {
        if (node->value == value) {
            node->count++;
            return;
        }
        if (!rarest || node->count < rarest->count)
            rarest = node;
    }
    if (len >= LLVM_SITE_VALUES && rarest->count > 1) {
        rarest->count--;
    } else if (len >= LLVM_SITE_VALUES) {
        rarest->value = value;
    } else if ((node = new_node())) {
        *node = (struct value_node){value, 1, NULL};
        struct value_node *none = NULL;
        __atomic_compare_exchange_n(link, &none, node, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }
}

/* Small sizes and powers of two stand for themselves; any other, for the range that it lies in. */
static void count_size(uint64_t size, const void *record, uint32_t site)
{
    enum { EXACT_UP_TO = 8, LARGE = 513 };
    if (size >= LARGE)
        size = LARGE;
    else if (size > EXACT_UP_TO && size & (size - 1))
        size = (1u << (31 - __builtin_clz((uint32_t)size))) + 1;
    count_value(size, record, site);
}

/* Weak, since the package's own profiling brings compiler-rt's, which serve as well. */
HIDDEN __attribute__((weak)) void
__llvm_profile_instrument_target(uint64_t value, const void *record, uint32_t site)
    __attribute__((alias("count_value")));
HIDDEN __attribute__((weak)) void __llvm_profile_instrument_memop(uint64_t size, const void *record,
                                                                  uint32_t site)
    __attribute__((alias("count_size")));
