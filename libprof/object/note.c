#include "object/note.h"

#include <stdio.h>

#include "base/fs.h"
#include "object/carried.h"
#include "object/elf_file.h"
#include "runtime/module.h"

#define COPY_TEXT(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(from) - 1, from)

static void note_from_identity(const struct hook_identity *identity, struct binary_note *note)
{
    note->id = le64_get(identity->binary);
    note->package = le64_get(identity->package);
    COPY_TEXT(note->package_name, identity->package_name);
    COPY_TEXT(note->name, identity->name);
    COPY_TEXT(note->store, identity->store);
    COPY_TEXT(note->family, identity->family);
}

static const struct hook_identity *find_identity(Elf *elf, const uint8_t *data, size_t len)
{
    const bool swap = (data[EI_DATA] == ELFDATA2MSB) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    size_t count = 0, scanned = 0;
    GElf_Phdr segment;
    elf_getphdrnum(elf, &count);
    for (size_t i = 0; i < count && scanned <= len && gelf_getphdr(elf, (int)i, &segment); i++) {
        if (segment.p_type != PT_NOTE || segment.p_offset > len ||
            segment.p_filesz > len - segment.p_offset)
            continue;
        scanned += segment.p_filesz;
        const struct hook_note *note =
            hook_find_note(data + segment.p_offset, (size_t)segment.p_filesz, swap);
        if (note)
            return &note->identity;
    }
    return NULL;
}

bool note_parse(const void *data, size_t len, struct binary_note *note, prof_error *err)
{
    struct carried_twin twin;
    /* A binary's runs are counted under the name of its twin. */
    if (twin_find(data, len, &twin)) {
        data = twin.image.data;
        len = twin.image.size;
    }
    Elf *elf = elf_over(data, len);
    const struct hook_identity *identity = elf ? find_identity(elf, data, len) : NULL;
    elf_end(elf);
    if (!identity)
        return fail_as(err, PROF_ERROR_NOT_FOUND, "not an instrumented binary");
    note_from_identity(identity, note);
    return true;
}

bool note_read(const char *path, struct binary_note *note, prof_error *err)
{
    struct mapping file;
    if (!fs_map(path, &file, err))
        return false;
    const bool ok = note_parse(file.data, file.len, note, err) || fail_in(err, path);
    fs_unmap(&file);
    return ok;
}
