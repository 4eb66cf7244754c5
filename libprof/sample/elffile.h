/* ELF files of sampled programs, and the separate files that hold their debug information. */
#ifndef SAMPLE_ELFFILE_H
#define SAMPLE_ELFFILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "base/error.h"

/* Zeroed is closed. The file is read, not mapped, since it may be cut short while it is open. */
struct elf_file {
    Elf *elf;
    int fd;
    struct stat info;
};

/* False, with errno set, unless `path` is a regular ELF file. */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);
/* Whether the file has been written to since it was opened. */
bool elf_file_changed(const struct elf_file *file);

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

/* The first section with this type or name that has contents, or NULL. */
Elf_Scn *elf_section_typed(Elf *elf, GElf_Word type, GElf_Shdr *header);
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);

/*
 * Looks for the debug file of the binary at `path`, by build ID and then by debuglink, below each
 * of `dirs` (NULL-terminated, or NULL) and /usr/lib/debug. A file of another build is passed over.
 */
bool elf_file_open_debug(struct elf_file *debug, const struct elf_file *binary, const char *path,
                         char *const *dirs);

#endif
