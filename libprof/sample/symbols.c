#include "sample/symbols.h"

#include <string.h>

/* A symbol table, read one symbol at a time. */
struct symbol_table {
    Elf *elf;
    Elf_Data *data;
    size_t names;
    int next;
};

static bool open_table(struct symbol_table *table, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Scn *section = elf ? elf_section_typed(elf, type, &header) : NULL;
    if (section)
        *table = (struct symbol_table){elf, elf_getdata(section, NULL), header.sh_link, 0};
    return section != NULL;
}

static const char *next_symbol(struct symbol_table *table, GElf_Sym *symbol)
{
    if (!table->data || !gelf_getsym(table->data, table->next++, symbol))
        return NULL;
    const char *name = elf_strptr(table->elf, table->names, symbol->st_name);
    return name ? name : "";
}

/* Of a function's aliases, people know the public one: malloc, not __libc_malloc. */
static unsigned familiarity(const char *name, const GElf_Sym *symbol)
{
    const size_t underscores = strspn(name, "_");
    const bool is_old_version = strchr(name, '@') && !strstr(name, "@@");
    return (GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? 0U : 8U) + (is_old_version ? 0U : 4U) +
           (underscores < 3 ? 3 - (unsigned)underscores : 0);
}

static bool add(struct symbols *symbols, const char *name, uint64_t start, uint64_t size,
                unsigned rank)
{
    const struct address_range range = {start, start + size, symbols->names.len, .rank = rank};
    return ranges_add(&symbols->ranges, range) && vec_add(&symbols->names, name);
}

static bool add_stubs(struct symbols *symbols, Elf *elf)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    GElf_Shdr header;
    for (size_t i = 0; elf && i < COUNT_OF(sections); i++)
        if (elf_section_named(elf, sections[i], &header) &&
            !add(symbols, "[plt]", header.sh_addr, header.sh_size, 0))
            return false;
    return true;
}

bool symbols_read(struct symbols *symbols, const struct module *module)
{
    struct symbol_table table = {0};
    if (!open_table(&table, module->debug_file.elf, SHT_SYMTAB) &&
        !open_table(&table, module->file.elf, SHT_SYMTAB))
        open_table(&table, module->file.elf, SHT_DYNSYM);
    bool ok = add_stubs(symbols, module->file.elf);
    GElf_Sym symbol;
    for (const char *name; ok && (name = next_symbol(&table, &symbol));) {
        const int type = GELF_ST_TYPE(symbol.st_info);
        if (*name && symbol.st_shndx != SHN_UNDEF && symbol.st_size &&
            (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE))
            ok = add(symbols, name, symbol.st_value, symbol.st_size, familiarity(name, &symbol));
    }
    ranges_sort(&symbols->ranges);
    return ok;
}

static bool starts_suffix(const char *text)
{
    return *text == '@' ||
           (*text == '.' &&
            str_matches(text + 1,
                        "cold cold.[0-9]* localalias* part.[0-9]* isra.[0-9]* llvm.[0-9]* "
                        "constprop.[0-9]* lto_priv.[0-9]* specialized.[0-9]*"));
}

const char *symbols_name(const struct symbols *symbols, uint64_t address, struct buf *scratch)
{
    const struct address_range *range = ranges_find(&symbols->ranges, address);
    if (!range)
        return NULL;
    const char *name = symbols->names.at[range->item];
    size_t len = 1;
    while (name[len] && !starts_suffix(name + len))
        len++;
    buf_clear(scratch);
    buf_add(scratch, name, len);
    return scratch->failed ? name : scratch->data;
}

void symbols_free(struct symbols *symbols)
{
    vec_free(&symbols->ranges.list);
    vec_free(&symbols->names);
}

bool symbols_have_leak_checker(Elf *elf)
{
    struct symbol_table table = {0};
    GElf_Sym symbol;
    open_table(&table, elf, SHT_DYNSYM);
    for (const char *name; (name = next_symbol(&table, &symbol));)
        if (str_eq(name, "__asan_init") || str_eq(name, "__lsan_init"))
            return true;
    return false;
}
