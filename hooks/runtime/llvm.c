/* SPDX-License-Identifier: 0BSD */
/* Clang's counters. */

/* Clang's `flatten` goes only one call deep, and the walk is most of the cost of a save. */
#ifdef __clang__
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#include "llvm_walk.h"
#pragma clang attribute pop
#endif

#include "llvm_sections.h"

/* Marked objects ask for these. */
HIDDEN __attribute__((weak)) const char version __asm__(LLVM_MARK_SYMBOL) = 0;
HIDDEN __attribute__((weak)) const char file_name __asm__(LLVM_MARK_PREFIX "_profile_filename") = 0;

/* Clang 14 would export these from a library that it compiles and links in one call. */
__asm__(".weak " LLVM_VERSION_SYMBOL ", " LLVM_FILE_NAME_SYMBOL "\n"
        ".hidden " LLVM_VERSION_SYMBOL ", " LLVM_FILE_NAME_SYMBOL);

extern HIDDEN __attribute__((weak)) char image_begin[] __asm__("__ehdr_start");

HOOK_FAST_WALKER(fast_walk, llvm_walk)

/* Weak, so that the copies in several static libraries add one part between them. */
HIDDEN __attribute__((weak))
const struct hook_family profctl_llvm_family = {LLVM_FAMILY, fast_walk, NULL};
static struct llvm_root root;

static void add_part(uint64_t package)
{
    uint64_t *place = profctl_add_part(&profctl_llvm_family, package);
    if (place)
        *place = (address)&root;
}

/*
 * Each ELF object names its package. Every package is given all the counts, and its own build
 * records pick out its share.
 */
__attribute__((constructor(HOOK_ADD_PRIORITY))) static void add_parts(void)
{
    provide_sections();
    /* Code comes before data. */
    root.code_begin = (address)image_begin;
    root.code_end = (address)&root;
    bool has_records = false;
    for (unsigned i = 0; i < LLVM_SECTIONS; i++) {
        const struct llvm_section section = root.sections[i] = section_at(i);
        has_records |= section.end - section.begin >= sizeof(le64) && section.layout < LLVM_LAYOUTS;
    }
    if (has_records)
        add_part(0);
    uint64_t last = 0;
    for (address at = (address)packages_begin; at + sizeof(le64) <= (address)packages_end;
         at += sizeof(le64)) {
        const uint64_t package = le64_at((const void *)at);
        if (package != last)
            add_part(last = package);
    }
}
