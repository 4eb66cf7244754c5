/* The profile records in an ELF file. Edits are made in place, so that nothing else can change. */
#include <string.h>

#include "base/strv.h"
#include "object/elf_file.h"
#include "toolchain/llvm/object.h"

#define BITCODE_SECTIONS ".llvm.lto .llvmbc"

struct edited_section {
    GElf_Shdr header;
    const char *name;
    size_t header_at;
    bool shared; /* it is in a group of which the linker keeps one copy */
};

struct editor {
    struct buf *file;
    struct llvm_abi abi;
    const struct llvm_marks *marks;
    VEC(struct edited_section) sections;
    size_t section_names;
    bool grows; /* by the package's ID */
    prof_error *err;
};

/* A field of the structure at `at`, in the file's own class. */
#define FIELD_AT(editor, at, type, field)                                                          \
    ((uint8_t *)(editor)->file->data + (at) +                                                      \
     ((editor)->abi.word == 4 ? offsetof(Elf32_##type, field) : offsetof(Elf64_##type, field)))

static bool fail_damaged(prof_error *err)
{
    return fail_invalid(err, "neither a whole ELF file nor bitcode");
}

static bool lies_within(const struct editor *editor, uint64_t at, uint64_t len)
{
    return at <= editor->file->len && len <= editor->file->len - at;
}

static uint8_t *contents(const struct editor *editor, const struct edited_section *section)
{
    return (uint8_t *)editor->file->data + section->header.sh_offset;
}

/* "" if there is none. */
static const char *string_at(const struct editor *editor, size_t table, uint64_t offset)
{
    const struct edited_section *strings =
        table < editor->sections.len ? &editor->sections.at[table] : NULL;
    if (!strings || offset >= strings->header.sh_size)
        return "";
    const uint8_t *text = contents(editor, strings) + offset;
    return memchr(text, 0, strings->header.sh_size - offset) ? (const char *)text : "";
}

static bool read_headers(struct editor *editor, Elf *elf)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || elf_getshdrstrndx(elf, &editor->section_names) != 0)
        return fail_damaged(editor->err);
    editor->abi = (struct llvm_abi){header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8,
                                    header.e_ident[EI_DATA] == ELFDATA2MSB};
    const size_t header_size = gelf_fsize(elf, ELF_T_SHDR, 1, EV_CURRENT);
    uint64_t total = 0;
    for (Elf_Scn *scn = elf_getscn(elf, 0); scn; scn = elf_nextscn(elf, scn)) {
        struct edited_section section = {.header_at =
                                             header.e_shoff + elf_ndxscn(scn) * header_size};
        if (!gelf_getshdr(scn, &section.header))
            return fail_damaged(editor->err);
        if (section.header.sh_type == SHT_NOBITS || section.header.sh_type == SHT_NULL)
            section.header.sh_offset = section.header.sh_size = 0;
        /* Sections that overlap would let a small file cost much work. */
        total += section.header.sh_size;
        if (!lies_within(editor, section.header.sh_offset, section.header.sh_size) ||
            !lies_within(editor, section.header_at, header_size) || total > editor->file->len)
            return fail_damaged(editor->err);
        if (!vec_add(&editor->sections, section))
            return fail_memory(editor->err);
    }
    return editor->section_names < editor->sections.len || fail_damaged(editor->err);
}

static void note_group(struct editor *editor, const struct edited_section *group)
{
    const uint8_t *words = contents(editor, group);
    for (size_t at = 4; at + 4 <= group->header.sh_size; at += 4) {
        const uint64_t member = llvm_load(editor->abi, words + at, 4);
        if (member < editor->sections.len)
            editor->sections.at[member].shared = llvm_load(editor->abi, words, 4) & GRP_COMDAT;
    }
}

static bool editor_open(struct editor *editor)
{
    Elf *elf = elf_over(editor->file->data, editor->file->len);
    const bool ok = elf ? read_headers(editor, elf) : fail_damaged(editor->err);
    elf_end(elf);
    vec_each (section, &editor->sections) {
        section->name = string_at(editor, editor->section_names, section->header.sh_name);
        if (section->header.sh_type == SHT_GROUP)
            note_group(editor, section);
    }
    return ok;
}

static bool mark_records(const struct editor *editor, const struct edited_section *section,
                         struct llvm_listing *listing)
{
    const struct llvm_fields fields = llvm_fields_of(editor->marks->layout, editor->abi.word);
    for (size_t at = 0; at + fields.used <= section->header.sh_size; at += fields.size) {
        uint8_t *place = contents(editor, section) + at;
        struct llvm_record record = llvm_record_load(editor->abi, &fields, place);
        record.shared = section->shared;
        if (listing && !vec_add(&listing->records, record))
            return fail_memory(editor->err);
        llvm_store(editor->abi, place, 8, llvm_ident(record.name_hash, editor->marks->unit));
    }
    return true;
}

/* `name` is one that string_at has found. */
static void put_prefix(const struct editor *editor, const char *name, const char *prefix)
{
    llvm_put_prefix(editor->file->data + (name - editor->file->data), prefix);
}

static void ask_for_runtime(const struct editor *editor, const struct edited_section *symbols)
{
    const struct llvm_abi abi = editor->abi;
    const size_t size = abi.word == 4 ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym);
    const size_t end = symbols->header.sh_offset + symbols->header.sh_size;
    for (size_t at = symbols->header.sh_offset; at + size <= end; at += size) {
        const char *name = string_at(editor, symbols->header.sh_link,
                                     llvm_load(abi, FIELD_AT(editor, at, Sym, st_name), 4));
        if (!llvm_is_runtime_symbol(name, strlen(name)))
            continue;
        *FIELD_AT(editor, at, Sym, st_info) = GELF_ST_INFO(STB_GLOBAL, STT_NOTYPE);
        *FIELD_AT(editor, at, Sym, st_other) = STV_HIDDEN;
        llvm_store(abi, FIELD_AT(editor, at, Sym, st_shndx), 2, SHN_UNDEF);
        llvm_store(abi, FIELD_AT(editor, at, Sym, st_value), abi.word, 0);
        llvm_store(abi, FIELD_AT(editor, at, Sym, st_size), abi.word, 0);
        put_prefix(editor, name, LLVM_MARK_PREFIX);
    }
}

/*
 * The program has no use for the names. Their section gets the package's ID: in their place if it
 * fits, else at the file's end.
 */
static void replace_names(struct editor *editor, const struct edited_section *names)
{
    const struct llvm_abi abi = editor->abi;
    llvm_store(abi, FIELD_AT(editor, names->header_at, Shdr, sh_size), abi.word, sizeof(uint64_t));
    if (names->header.sh_size >= sizeof(uint64_t)) {
        llvm_store((struct llvm_abi){0}, contents(editor, names), sizeof(uint64_t),
                   editor->marks->package);
        return;
    }
    llvm_store(abi, FIELD_AT(editor, names->header_at, Shdr, sh_offset), abi.word,
               editor->file->len);
    editor->grows = true;
}

/* A fat LTO object holds the same functions again, as bitcode. */
static bool mark_embedded(const struct editor *editor, const struct edited_section *section)
{
    struct llvm_listing again = {0};
    const bool ok = llvm_bitcode_mark(contents(editor, section), section->header.sh_size,
                                      editor->marks, &again, editor->err);
    llvm_listing_clear(&again);
    return ok;
}

static bool list_names(const struct editor *editor, const struct edited_section *section,
                       struct llvm_listing *listing)
{
    return llvm_names_parse(&listing->names,
                            cursor_over(contents(editor, section), section->header.sh_size),
                            editor->err);
}

static bool mark_section(struct editor *editor, const struct edited_section *section,
                         struct llvm_listing *listing)
{
    if (str_eq(section->name, LLVM_DATA_SECTION))
        return mark_records(editor, section, listing);
    if (str_matches(section->name, BITCODE_SECTIONS) &&
        llvm_is_bitcode(contents(editor, section), section->header.sh_size))
        return mark_embedded(editor, section);
    if (section->header.sh_type == SHT_SYMTAB)
        ask_for_runtime(editor, section);
    if (!str_eq(section->name, LLVM_NAMES_SECTION))
        return true;
    const bool ok = list_names(editor, section, listing);
    replace_names(editor, section);
    return ok;
}

bool llvm_object_mark(struct buf *object, const struct llvm_marks *marks,
                      struct llvm_listing *listing, prof_error *err)
{
    if (llvm_is_bitcode(object->data, object->len))
        return llvm_bitcode_mark((uint8_t *)object->data, object->len, marks, listing, err);
    struct editor editor = {.file = object, .marks = marks, .err = err};
    bool ok = editor_open(&editor);
    vec_each (section, &editor.sections)
        ok = ok && mark_section(&editor, section, listing);
    /* Sections share their names, so those change last. */
    vec_each (section, &editor.sections) {
        if (str_eq(section->name, LLVM_DATA_SECTION))
            put_prefix(&editor, section->name, llvm_data_prefix(marks->layout));
        if (str_eq(section->name, LLVM_NAMES_SECTION))
            put_prefix(&editor, section->name, LLVM_MARK_PREFIX);
    }
    if (editor.grows)
        buf_add_u64(object, marks->package);
    vec_free(&editor.sections);
    return ok && (!object->failed || fail_memory(err));
}

bool llvm_binary_mark(struct buf *binary, const struct llvm_marks *marks,
                      struct llvm_listing *listing, prof_error *err)
{
    struct editor editor = {.file = binary, .marks = marks, .err = err};
    bool ok = editor_open(&editor);
    vec_each (section, &editor.sections) {
        if (ok && str_eq(section->name, LLVM_DATA_SECTION))
            ok = mark_records(&editor, section, listing);
        if (ok && listing && str_eq(section->name, LLVM_NAMES_SECTION))
            ok = list_names(&editor, section, listing);
        if (ok && str_eq(section->name, LLVM_LAYOUT_SECTION))
            memset(contents(&editor, section), (int)marks->layout, section->header.sh_size);
    }
    vec_free(&editor.sections);
    return ok;
}
