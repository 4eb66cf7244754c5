/* Opening ELF files for libelf, whose functions all accept NULL for an Elf. */
#ifndef OBJECT_ELF_FILE_H
#define OBJECT_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

/* NULL unless the bytes begin as an ELF file does. They must last until elf_end. */
Elf *elf_over(const void *data, size_t len);

/* Zeroed is closed. The file is read, not mapped, since it may be cut short while it is open. */
struct elf_file {
    Elf *elf;
    int fd;
    struct stat info;
};

/* Fails, closed and with errno set, unless `path` is a regular ELF file (else ENOEXEC). */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);
/* Whether the file has been written to since it was opened. */
bool elf_file_changed(const struct elf_file *file);

/* The first section with this type or name that has contents, or NULL. */
Elf_Scn *elf_section_typed(Elf *elf, GElf_Word type, GElf_Shdr *header);
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);

#endif
