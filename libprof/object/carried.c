#include "object/carried.h"

#include <gelf.h>
#include <string.h>

#include "base/strv.h"

static bool find_section(Elf *elf, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (name && header->sh_type == SHT_PROGBITS && str_eq(name, TWIN_SECTION))
            return true;
    }
    return false;
}

bool twin_find(const void *data, size_t len, struct carried_twin *twin)
{
    GElf_Shdr section;
    if (len < sizeof(Elf64_Ehdr) || memcmp(data, ELFMAG, SELFMAG) != 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)data, len);
    const bool found = elf && find_section(elf, &section);
    elf_end(elf);
    if (!found || section.sh_offset % 8 || section.sh_offset > len ||
        section.sh_size > len - section.sh_offset || section.sh_size < sizeof twin->seal)
        return false;
    twin->image = (struct twin_elf){(const uint8_t *)data + section.sh_offset,
                                    section.sh_size - sizeof twin->seal};
    twin->seal_offset = section.sh_offset + twin->image.size;
    memcpy(&twin->seal, (const uint8_t *)data + twin->seal_offset, sizeof twin->seal);
    return true;
}

bool twin_is_intact(struct twin_elf carrier, const struct carried_twin *twin)
{
    return twin->seal.version == TWIN_VERSION &&
           twin_checksum(carrier, &twin->seal) == twin->seal.checksum;
}
