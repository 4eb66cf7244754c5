#include "object/symbols.h"

#include "object/elf_file.h"

static bool fail_elf(prof_error *err)
{
    return fail_invalid(err, "not a usable object: %s", elf_errmsg(-1));
}

static bool visit_table(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, char *object,
                        symbol_visitor *visit, void *context, prof_error *err)
{
    Elf_Data *table = elf_getdata(section, NULL);
    if (!table)
        return fail_elf(err);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        if (!name || GELF_ST_BIND(symbol.st_info) == STB_LOCAL || symbol.st_shndx == SHN_UNDEF)
            continue;
        if (!visit(context, name, &symbol))
            return fail_memory(err);
        gelf_update_sym(table, i, &symbol);
    }
    /* For another byte order, libelf has been working on a copy. */
    Elf_Data stored = *table;
    stored.d_buf = object + header->sh_offset;
    return gelf_xlatetof(elf, &stored, table, (unsigned char)object[EI_DATA]) || fail_elf(err);
}

bool symbols_visit(const struct buf *object, symbol_visitor *visit, void *context, prof_error *err)
{
    Elf *elf = elf_over(object->data, object->len);
    bool ok = elf_kind(elf) == ELF_K_ELF || fail_invalid(err, "not an ELF object");
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; ok && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            ok = visit_table(elf, section, &header, object->data, visit, context, err);
    elf_end(elf);
    return ok;
}

void symbols_visit_binary(const char *binary, symbol_visitor *visit, void *context)
{
    struct elf_file file;
    elf_file_open(&file, binary);
    Elf *elf = file.elf;
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const bool is_table = gelf_getshdr(section, &header) &&
                              (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB);
        Elf_Data *table = is_table ? elf_getdata(section, NULL) : NULL;
        for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name)
                visit(context, name, &symbol);
        }
    }
    elf_file_close(&file);
}
