/* Function names from a module's symbol table. */
#ifndef SAMPLE_SYMBOLS_H
#define SAMPLE_SYMBOLS_H

#include "base/buf.h"
#include "sample/modules.h"
#include "sample/ranges.h"

/* Zeroed is empty. Valid while the module is open. */
struct symbols {
    struct address_ranges ranges;
    VEC(const char *) names;
};

/* False when memory is short. */
bool symbols_read(struct symbols *symbols, const struct module *module);
/*
 * The function whose extent holds the address, never merely the nearest; or NULL. The parts and
 * clones that compilers make of a function get its name, which is held in `scratch`.
 */
const char *symbols_name(const struct symbols *symbols, uint64_t address, struct buf *scratch);
void symbols_free(struct symbols *symbols);

/* Whether a program brings LeakSanitizer with it. */
bool symbols_have_leak_checker(Elf *elf);

#endif
