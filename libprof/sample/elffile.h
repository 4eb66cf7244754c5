/* ELF files of sampled programs, and the separate files that hold their debug information. */
#ifndef SAMPLE_ELFFILE_H
#define SAMPLE_ELFFILE_H

#include "object/elf_file.h"

/* Tells one build from another. */
struct identity {
    char s[64];
};

/* A build ID in hex, cut to the 20 bytes that the kernel reports. */
struct identity identity_of_build(const uint8_t *id, size_t len);
/* The file's build ID, or "". */
struct identity elf_file_build_id(const struct elf_file *file);
/* The build ID, or failing that "SIZE@MODIFICATION-TIME". */
struct identity identity_of(const struct elf_file *file);

/*
 * Looks for the debug file of the binary at `path`, by build ID and then by debuglink, below each
 * of `dirs` (NULL-terminated, or NULL) and /usr/lib/debug. A file of another build is passed over.
 */
bool elf_file_open_debug(struct elf_file *debug, const struct elf_file *binary, const char *path,
                         char *const *dirs);

#endif
