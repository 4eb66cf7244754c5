/* The binaries that sampled processes map, held open so that they stay readable. */
#ifndef SAMPLE_MODULES_H
#define SAMPLE_MODULES_H

#include <elfutils/libdw.h>

#include "sample/elffile.h"
#include "sample/recording.h"

struct module {
    char *path;
    struct identity identity;
    enum binary_state state; /* BINARY_WITH_LINES for any open file, until module_read_debug */
    struct elf_file file, debug_file;
    Dwarf *dwarf;
    Dwarf_CFI *eh_frame;
    char *const *debug_dirs;
    bool eh_frame_read, debug_read;
};

/* A mapping of code, as the kernel describes it. */
struct mapped_file {
    pid_t pid;
    uint64_t start, end, offset;
    const char *path;
    struct identity build_id; /* "" if the kernel gave the inode instead */
    uint64_t inode;
    uint64_t age; /* nanoseconds since it was mapped; 0 if that is not known */
};

/* Start with {.debug_dirs = ...}. */
struct modules {
    char *const *debug_dirs;
    bool names_only; /* opens no file; BINARY_REPLACED then marks one that is not at its path */
    VEC(struct module *) all;
    struct map numbers;
};

/* The module that is mapped, and not whatever has its name by now. NULL when memory is short. */
struct module *modules_find(struct modules *modules, const struct mapped_file *mapped);
void modules_free(struct modules *modules);

/* What to add to an address in the mapping to get the address that symbols use. */
uint64_t module_bias(const struct module *module, const struct mapped_file *mapped);
/* How to find the caller at an address, to be freed; NULL if the module does not say. */
Dwarf_Frame *module_frame_rules(struct module *module, uint64_t address);
/* Opens `dwarf` and `debug_file` if there are any, and settles `state`. */
void module_read_debug(struct module *module);
/* Releases the files; only the path, identity and state remain. */
void module_close(struct module *module);

#endif
