#include "toolchain/gcc/symbols.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/strv.h"
#include "object/elf_file.h"

/* A site takes three counters in memory: its total, its list's length and the list. */
enum { SITE_COUNTERS = 3 };

struct symtab {
    struct elf_file file;
    GElf_Ehdr header;
    Elf_Data *symbols, *extended_indices;
    size_t count, names;
    struct map sizes; /* by name and kind */
};

uint64_t gcc_signature(uint64_t ident, const struct shape_key *key)
{
    uint64_t signature = hash_and_u64(ident, key->checksum);
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
        if (key->sizes[kind])
            signature = hash_and_u64(signature, (uint64_t)key->sizes[kind] *
                                                    (counter_is_site(kind) ? SITE_COUNTERS : 1));
    return signature;
}

static void find_tables(struct symtab *table)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(table->file.elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_SYMTAB_SHNDX)
            table->extended_indices = elf_getdata(section, NULL);
        if (header.sh_type == SHT_SYMTAB && header.sh_entsize) {
            table->symbols = elf_getdata(section, NULL);
            table->count = header.sh_size / header.sh_entsize;
            table->names = header.sh_link;
        }
    }
}

/* Gives what follows "__gcov" in the symbol's name, or NULL. */
static const char *read_symbol(const struct symtab *table, size_t index, GElf_Sym *symbol,
                               size_t *section)
{
    Elf32_Word extended = 0;
    if (!gelf_getsymshndx(table->symbols, table->extended_indices, (int)index, symbol, &extended))
        return NULL;
    *section = symbol->st_shndx == SHN_XINDEX ? extended : symbol->st_shndx;
    const char *name = elf_strptr(table->file.elf, table->names, symbol->st_name);
    return name ? str_after(name, "__gcov") : NULL;
}

static const uint8_t *symbol_bytes(const struct symtab *table, const GElf_Sym *symbol, size_t index)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_getscn(table->file.elf, index);
    const Elf_Data *data =
        section && gelf_getshdr(section, &header) ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return NULL;
    const uint64_t offset =
        symbol->st_value - (table->header.e_type == ET_REL ? 0 : header.sh_addr);
    if (offset > data->d_size || symbol->st_size > data->d_size - offset)
        return NULL;
    return (const uint8_t *)data->d_buf + offset;
}

static uint32_t word_at(const struct symtab *table, const uint8_t *bytes)
{
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++)
        word = word << 8 | bytes[table->header.e_ident[EI_DATA] == ELFDATA2MSB ? i : 3 - i];
    return word;
}

/* The record: a pointer, three words, then for each kind in use a number and a pointer. */
static bool read_function(const struct symtab *table, const uint8_t *bytes, size_t len,
                          struct gcc_symbol *function)
{
    const size_t pointer = table->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    const size_t first_kind = pointer == 8 ? 24 : 16;
    if (!bytes || len < first_kind)
        return false;
    function->ident = word_at(table, bytes + pointer);
    function->position = word_at(table, bytes + pointer + 4);
    function->key.checksum = word_at(table, bytes + pointer + 8);
    function->signature = hash_and_u64(function->ident, function->key.checksum);
    for (size_t at = first_kind; at + 2 * pointer <= len; at += 2 * pointer)
        if (word_at(table, bytes + at))
            function->signature = hash_and_u64(function->signature, word_at(table, bytes + at));
    const uint64_t name = hash_str(function->name);
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++) {
        const uint64_t *size = map_get(&table->sizes, name + kind);
        if (size)
            function->key.sizes[kind] =
                (uint32_t)(*size / (counter_is_site(kind) ? SITE_COUNTERS : 1));
    }
    return true;
}

static bool visit_functions(struct symtab *table, bool (*visit)(void *, const struct gcc_symbol *),
                            void *context)
{
    GElf_Sym symbol;
    size_t section;
    for (size_t i = 0; i < table->count; i++) {
        const char *rest = read_symbol(table, i, &symbol, &section);
        if (rest && isdigit((unsigned char)rest[0]) && rest[1] == '.' &&
            !map_set(&table->sizes, hash_str(rest + 2) + (unsigned)(rest[0] - '0'),
                     symbol.st_size / sizeof(uint64_t)))
            return false;
    }
    for (size_t i = 0; i < table->count; i++) {
        const char *rest = read_symbol(table, i, &symbol, &section);
        struct gcc_symbol function = {.name = rest ? str_after(rest, "_.") : NULL};
        if (function.name &&
            read_function(table, symbol_bytes(table, &symbol, section), symbol.st_size,
                          &function) &&
            !visit(context, &function))
            return false;
    }
    return true;
}

static bool symtab_open(struct symtab *table, const char *path, prof_error *err)
{
    *table = (struct symtab){0};
    if (!elf_file_open(&table->file, path) && errno != ENOEXEC)
        return fail_errno(err, path);
    if (!gelf_getehdr(table->file.elf, &table->header))
        return fail_invalid(err, "%s: not an ELF file", path);
    find_tables(table);
    return true;
}

static void symtab_close(struct symtab *table)
{
    map_free(&table->sizes);
    elf_file_close(&table->file);
}

bool gcc_symbols_read(const char *path,
                      bool (*visit)(void *context, const struct gcc_symbol *symbol), void *context,
                      prof_error *err)
{
    struct symtab table;
    bool ok = symtab_open(&table, path, err);
    if (ok && !visit_functions(&table, visit, context))
        ok = fail_memory(err);
    symtab_close(&table);
    return ok;
}

struct path gcc_symbols_source(const char *path)
{
    struct symtab table;
    const char *name = NULL;
    GElf_Sym symbol;
    symtab_open(&table, path, NULL);
    for (size_t i = 0; !name && i < table.count; i++)
        if (gelf_getsym(table.symbols, (int)i, &symbol) && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            name = elf_strptr(table.file.elf, table.names, symbol.st_name);
    const struct path source = path_of("%s", name ? path_base(name) : "");
    symtab_close(&table);
    return source;
}
