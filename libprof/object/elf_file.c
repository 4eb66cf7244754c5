#include "object/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/strv.h"

Elf *elf_over(const void *data, size_t len)
{
    if (len < sizeof(Elf64_Ehdr) || memcmp(data, ELFMAG, SELFMAG) != 0)
        return NULL;
    elf_version(EV_CURRENT);
    return elf_memory((char *)data, len);
}

bool elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){0};
    if (stat(path, &file->info) != 0)
        return false;
    errno = ENOEXEC;
    /* Opening a device, or reading one of the kernel's sizeless files, may have effects. */
    const bool is_plain = S_ISREG(file->info.st_mode) && file->info.st_size > 0;
    file->fd = is_plain ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file->fd < 0)
        return false;
    elf_version(EV_CURRENT);
    if (fstat(file->fd, &file->info) == 0)
        file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    if (elf_kind(file->elf) == ELF_K_ELF)
        return true;
    elf_end(file->elf);
    close(file->fd);
    *file = (struct elf_file){0};
    errno = ENOEXEC;
    return false;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    if (file->elf && file->fd >= 0)
        close(file->fd);
    *file = (struct elf_file){0};
}

bool elf_file_changed(const struct elf_file *file)
{
    struct stat now;
    return fstat(file->fd, &now) == 0 &&
           (now.st_size != file->info.st_size || now.st_mtim.tv_sec != file->info.st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != file->info.st_mtim.tv_nsec);
}

Elf_Scn *elf_section_typed(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(elf, names, header->sh_name);
        if (found && str_eq(found, name))
            return section;
    }
    return NULL;
}
