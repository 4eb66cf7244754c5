/* SPDX-License-Identifier: 0BSD */
/* Where the linker has gathered what Clang emitted. */
#ifndef HOOK_LLVM_SECTIONS_H
#define HOOK_LLVM_SECTIONS_H

#include "hook.h"
#include "llvm_walk.h"

/* GNU ld keeps a bound out of the dynamic symbol table only if two objects have named it. */
#define BOUNDS(variable, name)                                                                     \
    __asm__(".hidden __start_" name ", __stop_" name);                                             \
    extern HIDDEN char variable##_begin[] __asm__("__start_" name);                                \
    extern HIDDEN char variable##_end[] __asm__("__stop_" name)

#define RECORDS_SECTION(layout) LLVM_DATA_PREFIX #layout "_prf_data"
#define PACKAGES_SECTION LLVM_MARK_PREFIX "_prf_names"
#define SPARE_NODES_SECTION "__llvm_prf_vnds"

BOUNDS(layout0, RECORDS_SECTION(0));
BOUNDS(layout1, RECORDS_SECTION(1));
BOUNDS(layout2, RECORDS_SECTION(2));
BOUNDS(unrenamed, LLVM_DATA_SECTION);
BOUNDS(packages, PACKAGES_SECTION);
BOUNDS(spare_nodes, SPARE_NODES_SECTION);

/* An empty piece of the section, which makes every linker define its bounds. */
#define PROVIDE(qualifier, name)                                                                   \
    do {                                                                                           \
        __attribute__((section(name))) static qualifier char piece[0] = {};                        \
        __asm__ volatile("" : : "r"(piece));                                                       \
    } while (0)

static inline void provide_sections(void)
{
    PROVIDE(, RECORDS_SECTION(0));
    PROVIDE(, RECORDS_SECTION(1));
    PROVIDE(, RECORDS_SECTION(2));
    PROVIDE(, LLVM_DATA_SECTION);
    PROVIDE(, SPARE_NODES_SECTION);
    PROVIDE(const, PACKAGES_SECTION);
}

/* See LLVM_LAYOUT_SECTION. */
extern HIDDEN volatile uint8_t profctl_llvm_unrenamed_layout;

static inline struct llvm_section section_at(unsigned index)
{
    if (index == 0)
        return (struct llvm_section){(address)layout0_begin, (address)layout0_end, index};
    if (index == 1)
        return (struct llvm_section){(address)layout1_begin, (address)layout1_end, index};
    if (index == 2)
        return (struct llvm_section){(address)layout2_begin, (address)layout2_end, index};
    return (struct llvm_section){(address)unrenamed_begin, (address)unrenamed_end,
                                 profctl_llvm_unrenamed_layout};
}

#endif
