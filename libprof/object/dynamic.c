#include "object/dynamic.h"

#include "base/hash.h"
#include "object/elf_file.h"

struct dynamic_symbol {
    const char *name;
    GElf_Sym entry;
    unsigned version; /* its number in the file, which counts the version script's names */
    bool relocated;   /* the file itself refers to it through the loader */
};
typedef void dynamic_visitor(const struct dynamic_symbol *symbol, struct strv *out);

static Elf_Scn *next_of_type(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header)
{
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    return section;
}

/* Notes the index of each symbol of `table` that a relocation names. False when memory is short. */
static bool find_relocated(Elf *elf, Elf_Scn *table, GElf_Word type, struct map *indices)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = next_of_type(elf, section, type, &header));) {
        Elf_Data *data = header.sh_link == elf_ndxscn(table) ? elf_getdata(section, NULL) : NULL;
        GElf_Rela with_addend;
        GElf_Rel without;
        for (int i = 0; type == SHT_RELA && gelf_getrela(data, i, &with_addend); i++)
            if (!map_put(indices, GELF_R_SYM(with_addend.r_info)))
                return false;
        for (int i = 0; type == SHT_REL && gelf_getrel(data, i, &without); i++)
            if (!map_put(indices, GELF_R_SYM(without.r_info)))
                return false;
    }
    return true;
}

static void visit_defined(Elf *elf, dynamic_visitor *visit, struct strv *out)
{
    GElf_Shdr header;
    Elf_Data *const versions = elf_getdata(elf_section_typed(elf, SHT_GNU_versym, &header), NULL);
    Elf_Scn *const table = elf_section_typed(elf, SHT_DYNSYM, &header);
    struct map relocated = {0};
    out->failed |= !find_relocated(elf, table, SHT_RELA, &relocated);
    out->failed |= !find_relocated(elf, table, SHT_REL, &relocated);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(elf_getdata(table, NULL), i, &entry); i++) {
        const char *const name = elf_strptr(elf, header.sh_link, entry.st_name);
        GElf_Versym version = VER_NDX_GLOBAL;
        gelf_getversym(versions, i, &version);
        if (name && entry.st_shndx != SHN_UNDEF && GELF_ST_BIND(entry.st_info) != STB_LOCAL)
            visit(&(struct dynamic_symbol){name, entry, version,
                                           map_get(&relocated, (uint64_t)i) != NULL},
                  out);
    }
    map_free(&relocated);
}

static bool collect(const char *path, dynamic_visitor *visit, struct strv *out, prof_error *err)
{
    struct elf_file file;
    if (!elf_file_open(&file, path))
        return fail_errno(err, path);
    visit_defined(file.elf, visit, out);
    elf_file_close(&file);
    strv_sort_unique(out);
    return !out->failed || fail_memory(err);
}

static bool is_defined_by_each_user(const struct dynamic_symbol *symbol)
{
    return str_starts(symbol->name, "_Z") && GELF_ST_BIND(symbol->entry.st_info) != STB_GLOBAL;
}

static void add_library_export(const struct dynamic_symbol *symbol, struct strv *exports)
{
    if (!is_defined_by_each_user(symbol))
        strv_addf(exports, "%s %u %u %u", symbol->name, symbol->entry.st_info,
                  GELF_ST_VISIBILITY(symbol->entry.st_other), symbol->version);
}

/* The copy of a variable is filled in by a relocation; its aliases have the library's version. */
static void add_executable_export(const struct dynamic_symbol *symbol, struct strv *exports)
{
    const bool is_copy = GELF_ST_TYPE(symbol->entry.st_info) == STT_OBJECT &&
                         (symbol->relocated || symbol->version > VER_NDX_GLOBAL);
    if (!is_copy)
        add_library_export(symbol, exports);
}

bool dynamic_exports(const char *binary, bool is_library, struct strv *exports, prof_error *err)
{
    return collect(binary, is_library ? add_library_export : add_executable_export, exports, err);
}

static void add_own_callee(const struct dynamic_symbol *symbol, struct strv *names)
{
    if (symbol->relocated && symbol->entry.st_info == GELF_ST_INFO(STB_GLOBAL, STT_FUNC))
        strv_add(names, symbol->name);
}

bool dynamic_own_callees(const char *library, struct strv *names, prof_error *err)
{
    return collect(library, add_own_callee, names, err);
}
