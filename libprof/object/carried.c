#include "object/carried.h"

#include <string.h>

#include "object/elf_file.h"

bool twin_find(const void *data, size_t len, struct carried_twin *twin)
{
    GElf_Shdr section;
    Elf *elf = elf_over(data, len);
    const bool found =
        elf_section_named(elf, TWIN_SECTION, &section) && section.sh_type == SHT_PROGBITS;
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
