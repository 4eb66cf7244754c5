#include "toolchain/gcc/symbols.h"

#include <ctype.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/strv.h"

/* A site takes three counters in memory: its total, its list's length and the list. */
enum { SITE_COUNTERS = 3 };

struct reader {
    int fd;
    Elf *elf;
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

static void find_tables(struct reader *reader)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_SYMTAB_SHNDX)
            reader->extended_indices = elf_getdata(section, NULL);
        if (header.sh_type == SHT_SYMTAB && header.sh_entsize) {
            reader->symbols = elf_getdata(section, NULL);
            reader->count = header.sh_size / header.sh_entsize;
            reader->names = header.sh_link;
        }
    }
}

/* Gives what follows "__gcov" in the symbol's name, or NULL. */
static const char *read_symbol(const struct reader *reader, size_t index, GElf_Sym *symbol,
                               size_t *section)
{
    Elf32_Word extended = 0;
    if (!gelf_getsymshndx(reader->symbols, reader->extended_indices, (int)index, symbol, &extended))
        return NULL;
    *section = symbol->st_shndx == SHN_XINDEX ? extended : symbol->st_shndx;
    const char *name = elf_strptr(reader->elf, reader->names, symbol->st_name);
    return name ? str_after(name, "__gcov") : NULL;
}

static const uint8_t *symbol_bytes(const struct reader *reader, const GElf_Sym *symbol,
                                   size_t index)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_getscn(reader->elf, index);
    const Elf_Data *data =
        section && gelf_getshdr(section, &header) ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return NULL;
    const uint64_t offset =
        symbol->st_value - (reader->header.e_type == ET_REL ? 0 : header.sh_addr);
    if (offset > data->d_size || symbol->st_size > data->d_size - offset)
        return NULL;
    return (const uint8_t *)data->d_buf + offset;
}

static uint32_t word_at(const struct reader *reader, const uint8_t *bytes)
{
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++)
        word = word << 8 | bytes[reader->header.e_ident[EI_DATA] == ELFDATA2MSB ? i : 3 - i];
    return word;
}

/* The record: a pointer, three words, then for each kind in use a number and a pointer. */
static bool read_function(const struct reader *reader, const uint8_t *bytes, size_t len,
                          struct gcc_symbol *function)
{
    const size_t pointer = reader->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    const size_t first_kind = pointer == 8 ? 24 : 16;
    if (!bytes || len < first_kind)
        return false;
    function->ident = word_at(reader, bytes + pointer);
    function->position = word_at(reader, bytes + pointer + 4);
    function->key.checksum = word_at(reader, bytes + pointer + 8);
    function->signature = hash_and_u64(function->ident, function->key.checksum);
    for (size_t at = first_kind; at + 2 * pointer <= len; at += 2 * pointer)
        if (word_at(reader, bytes + at))
            function->signature = hash_and_u64(function->signature, word_at(reader, bytes + at));
    const uint64_t name = hash_str(function->name);
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++) {
        const uint64_t *size = map_get(&reader->sizes, name + kind);
        if (size)
            function->key.sizes[kind] =
                (uint32_t)(*size / (counter_is_site(kind) ? SITE_COUNTERS : 1));
    }
    return true;
}

static bool visit_functions(struct reader *reader, bool (*visit)(void *, const struct gcc_symbol *),
                            void *context)
{
    GElf_Sym symbol;
    size_t section;
    for (size_t i = 0; i < reader->count; i++) {
        const char *rest = read_symbol(reader, i, &symbol, &section);
        if (rest && isdigit((unsigned char)rest[0]) && rest[1] == '.' &&
            !map_set(&reader->sizes, hash_str(rest + 2) + (unsigned)(rest[0] - '0'),
                     symbol.st_size / sizeof(uint64_t)))
            return false;
    }
    for (size_t i = 0; i < reader->count; i++) {
        const char *rest = read_symbol(reader, i, &symbol, &section);
        struct gcc_symbol function = {.name = rest ? str_after(rest, "_.") : NULL};
        if (function.name &&
            read_function(reader, symbol_bytes(reader, &symbol, section), symbol.st_size,
                          &function) &&
            !visit(context, &function))
            return false;
    }
    return true;
}

static bool reader_open(struct reader *reader, const char *path, prof_error *err)
{
    *reader = (struct reader){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (reader->fd < 0)
        return fail_errno(err, path);
    elf_version(EV_CURRENT);
    reader->elf = elf_begin(reader->fd, ELF_C_READ_MMAP, NULL);
    if (!reader->elf || !gelf_getehdr(reader->elf, &reader->header))
        return fail_invalid(err, "%s: not an ELF file", path);
    find_tables(reader);
    return true;
}

static void reader_close(struct reader *reader)
{
    map_free(&reader->sizes);
    elf_end(reader->elf);
    if (reader->fd >= 0)
        close(reader->fd);
}

bool gcc_symbols_read(const char *path,
                      bool (*visit)(void *context, const struct gcc_symbol *symbol), void *context,
                      prof_error *err)
{
    struct reader reader;
    const bool ok = reader_open(&reader, path, err) &&
                    (visit_functions(&reader, visit, context) || fail_memory(err));
    reader_close(&reader);
    return ok;
}

struct path gcc_symbols_source(const char *path)
{
    struct reader reader;
    const char *name = NULL;
    GElf_Sym symbol;
    reader_open(&reader, path, NULL);
    for (size_t i = 0; !name && i < reader.count; i++)
        if (gelf_getsym(reader.symbols, (int)i, &symbol) &&
            GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            name = elf_strptr(reader.elf, reader.names, symbol.st_name);
    const struct path source = path_of("%s", name ? path_base(name) : "");
    reader_close(&reader);
    return source;
}
