/* The profile records in an LTO object: global variables whose initial values are constants. */
#include <string.h>

#include "toolchain/llvm/bitstream.h"
#include "toolchain/llvm/object.h"

enum { MODULE_BLOCK = 8, CONSTANTS_BLOCK = 11, STRINGS_BLOCK = 23, SYMBOLS_BLOCK = 25 };
enum {
    MODULE_SECTION = 5,
    MODULE_VARIABLE = 7,
    MODULE_FUNCTION = 8,
    MODULE_COMDAT = 12,
    MODULE_ALIAS = 14,
    MODULE_IFUNC = 15,
    MODULE_HASH = 17,
};
enum { VARIABLE_NAME = 0, VARIABLE_NAME_LEN = 1, VARIABLE_VISIBILITY = 8, HIDDEN_VISIBILITY = 1 };
/* Each of these is an index plus one, or 0 for none. */
enum { VARIABLE_VALUE = 4, VARIABLE_SECTION = 7, VARIABLE_COMDAT = 13 };
enum { COMDAT_SELECTION = 2, COMDAT_ANY = 1 };
enum { SET_TYPE = 1, INTEGER = 4, AGGREGATE = 7, C_STRING = 9, DATA = 22 };
/* In the oldest layout. Each later one has one more field before the count, and one after. */
enum { RECORD_FIELDS = 7, RECORD_COUNTER_COUNT = 5 };

struct constant {
    uint64_t code;
    size_t first, len; /* its fields, among the module's */
    struct bit_place place;
};

struct variable {
    uint64_t value;
    bool shared;
};

struct bitcode_module {
    struct bitstream *stream;
    struct bit_record *record;
    uint8_t *data;
    struct cursor strings;
    const struct llvm_marks *marks;
    struct llvm_listing *listing;
    uint64_t sections, data_section, names_section, names_value;
    uint64_t globals; /* they are numbered first, and the constants after them */
    VEC(bool) comdat_is_shared;
    VEC(struct variable) variables;
    VEC(struct constant) constants;
    VEC(uint64_t) fields;
    prof_error *err;
};

bool llvm_is_bitcode(const void *data, size_t len)
{
    return len >= 4 && memcmp(data, "BC\xc0\xde", 4) == 0;
}

static bool fail_damaged(prof_error *err)
{
    return fail_invalid(err, "the bitcode is damaged, or of an unknown form");
}

static bool spells(const struct bit_record *record, const char *text)
{
    bool same = record->len == strlen(text);
    for (size_t i = 0; same && text[i]; i++)
        same = bit_field(record, i) == (uint8_t)text[i];
    return same;
}

static bool take_section(struct bitcode_module *module)
{
    const struct bit_record *record = module->record;
    module->sections++;
    if (spells(record, LLVM_NAMES_SECTION))
        module->names_section = module->sections;
    if (!spells(record, LLVM_DATA_SECTION))
        return true;
    module->data_section = module->sections;
    const char *prefix = module->marks ? llvm_data_prefix(module->marks->layout) : "";
    for (size_t i = 0; prefix[i]; i++)
        if (!bit_replace(module->data, record->places[i], (uint8_t)prefix[i]))
            return fail_damaged(module->err);
    return true;
}

static bool ask_for_runtime(const struct bitcode_module *module)
{
    const struct bit_record *record = module->record;
    const size_t len = (size_t)bit_field(record, VARIABLE_NAME_LEN);
    struct cursor strings = module->strings;
    cursor_take(&strings, (size_t)bit_field(record, VARIABLE_NAME));
    const uint8_t *name = cursor_take(&strings, len);
    if (strings.failed || !llvm_is_runtime_symbol(name, len))
        return true;
    llvm_put_prefix(module->data + (name - module->data), LLVM_MARK_PREFIX);
    if (record->len <= VARIABLE_COMDAT)
        return fail_damaged(module->err);
    bool fits = bit_replace(module->data, record->places[VARIABLE_VALUE], 0);
    fits &= bit_replace(module->data, record->places[VARIABLE_COMDAT], 0);
    fits &= bit_replace(module->data, record->places[VARIABLE_VISIBILITY], HIDDEN_VISIBILITY);
    return fits || fail_damaged(module->err);
}

static bool take_variable(struct bitcode_module *module)
{
    const uint64_t value = bit_field(module->record, VARIABLE_VALUE);
    const uint64_t section = bit_field(module->record, VARIABLE_SECTION);
    const uint64_t comdat = bit_field(module->record, VARIABLE_COMDAT) - 1;
    if (!section || !value)
        return !module->marks || ask_for_runtime(module);
    if (section == module->names_section)
        module->names_value = value;
    const bool shared =
        comdat < module->comdat_is_shared.len && module->comdat_is_shared.at[comdat];
    return section != module->data_section ||
           vec_add(&module->variables, (struct variable){value - 1, shared}) ||
           fail_memory(module->err);
}

/* ThinLTO caches by this hash, and must not serve what it made of another unit's marks. */
static void alter_hash(struct bitcode_module *module)
{
    const struct bit_record *record = module->record;
    for (size_t i = 0; module->marks && i < 4 && i < record->len; i++)
        bit_replace(module->data, record->places[i],
                    bit_field(record, i) ^ (uint8_t)(module->marks->unit >> 8 * i));
}

static bool take_module_record(struct bitcode_module *module)
{
    const uint64_t code = module->record->code;
    module->globals += code == MODULE_VARIABLE || code == MODULE_FUNCTION || code == MODULE_ALIAS ||
                       code == MODULE_IFUNC;
    if (code == MODULE_HASH)
        alter_hash(module);
    if (code == MODULE_COMDAT)
        return vec_add(&module->comdat_is_shared,
                       bit_field(module->record, COMDAT_SELECTION) == COMDAT_ANY) ||
               fail_memory(module->err);
    if (code == MODULE_SECTION)
        return take_section(module);
    return code != MODULE_VARIABLE || take_variable(module);
}

static bool take_names(struct bitcode_module *module)
{
    struct buf bytes = {0};
    vec_each (value, &module->record->values)
        buf_add_u8(&bytes, (uint8_t)*value);
    if (module->record->code == C_STRING)
        buf_add_u8(&bytes, 0);
    const bool ok = bytes.failed
                        ? fail_memory(module->err)
                        : llvm_names_parse(&module->listing->names,
                                           cursor_over(bytes.data, bytes.len), module->err);
    buf_free(&bytes);
    return ok;
}

static bool take_constant(struct bitcode_module *module)
{
    const struct bit_record *record = module->record;
    struct constant constant = {.code = record->code, .first = module->fields.len};
    if (record->len && record->len <= BIT_PLACED_FIELDS &&
        (record->code == INTEGER || record->code == AGGREGATE || record->code == DATA)) {
        constant.len = record->values.len;
        constant.place = record->places[0];
    }
    for (size_t i = 0; i < constant.len; i++)
        if (!vec_add(&module->fields, bit_field(record, i)))
            return fail_memory(module->err);
    if (!vec_add(&module->constants, constant))
        return fail_memory(module->err);
    return !record->keep_all || take_names(module);
}

static bool read_constants(struct bitcode_module *module, struct bit_block *block)
{
    bool ok = true;
    for (enum bit_entry entry = BIT_RECORD; ok && entry != BIT_END;) {
        struct bit_block inner;
        module->record->keep_all =
            module->globals + module->constants.len + 1 == module->names_value;
        entry = bitstream_next(module->stream, block, &inner, module->record);
        if (entry == BIT_BLOCK)
            ok = fail_damaged(module->err);
        else if (entry == BIT_RECORD && module->record->code != SET_TYPE)
            ok = take_constant(module);
    }
    module->record->keep_all = false;
    return ok;
}

/* One with no fields stands for zero, and for a value that is not a constant. */
static struct constant constant_of(const struct bitcode_module *module, uint64_t value)
{
    const uint64_t index = value - module->globals;
    return index < module->constants.len ? module->constants.at[index] : (struct constant){0};
}

static uint64_t field_of(const struct bitcode_module *module, struct constant constant,
                         size_t index)
{
    return index < constant.len ? module->fields.at[constant.first + index] : 0;
}

static struct constant member_of(const struct bitcode_module *module, struct constant aggregate,
                                 size_t index)
{
    return constant_of(module, field_of(module, aggregate, index));
}

/* An integer is stored as its magnitude, with the sign below it. */
static uint64_t integer_of(const struct bitcode_module *module, struct constant constant)
{
    const uint64_t stored = field_of(module, constant, 0);
    return stored & 1 ? -(stored >> 1) : stored >> 1;
}

static uint64_t stored_integer(uint64_t value)
{
    return value >> 63 ? -value << 1 | 1 : value << 1;
}

static bool take_record(struct bitcode_module *module, const struct variable *variable)
{
    const struct constant fields = constant_of(module, variable->value);
    if (fields.code != AGGREGATE || fields.len < RECORD_FIELDS)
        return fail_damaged(module->err);
    const size_t count_at = RECORD_COUNTER_COUNT + (fields.len - RECORD_FIELDS) / 2;
    const struct constant name = member_of(module, fields, 0);
    struct llvm_record record = {
        .name_hash = integer_of(module, name),
        .checksum = integer_of(module, member_of(module, fields, 1)),
        .edges = (uint32_t)integer_of(module, member_of(module, fields, count_at)),
        .shared = variable->shared,
    };
    for (size_t kind = 0; kind < LLVM_SITE_KINDS; kind++)
        record.sites[kind] =
            (uint16_t)field_of(module, member_of(module, fields, count_at + 1), kind);
    if (module->marks &&
        !bit_replace(module->data, name.place,
                     stored_integer(llvm_ident(record.name_hash, module->marks->unit))))
        return fail_damaged(module->err);
    return vec_add(&module->listing->records, record) || fail_memory(module->err);
}

static bool read_module(struct bitcode_module module, struct bit_block *block)
{
    bool ok = true;
    struct bit_block inner;
    for (enum bit_entry entry;
         ok && (entry = bitstream_next(module.stream, block, &inner, module.record)) != BIT_END;) {
        if (entry == BIT_RECORD) {
            ok = take_module_record(&module);
            continue;
        }
        ok = inner.id != CONSTANTS_BLOCK || read_constants(&module, &inner);
        bitstream_leave(module.stream, &inner);
    }
    vec_each (variable, &module.variables)
        ok = ok && take_record(&module, variable);
    vec_free(&module.comdat_is_shared);
    vec_free(&module.variables);
    vec_free(&module.constants);
    vec_free(&module.fields);
    return ok;
}

/* The blob in the file's block of this kind; empty if there is none. */
static struct cursor find_blob(const uint8_t *data, size_t len, uint64_t kind)
{
    struct bitstream stream;
    struct bit_record record = {0};
    struct bit_block top = bitstream_open(&stream, data, len), block, inner;
    struct cursor blob = cursor_over(data, 0);
    while (bitstream_next(&stream, &top, &block, &record) == BIT_BLOCK) {
        if (block.id == kind && bitstream_next(&stream, &block, &inner, &record) == BIT_RECORD)
            blob = cursor_over(data + record.blob_at, (size_t)record.blob_len);
        bitstream_leave(&stream, &block);
    }
    bitstream_leave(&stream, &top);
    vec_free(&record.values);
    bitstream_close(&stream);
    return blob;
}

/* The linker's table of symbols is only a cache, which it ignores if the version is wrong. */
static void discard_symbols(uint8_t *data, size_t len)
{
    const struct cursor symbols = find_blob(data, len, SYMBOLS_BLOCK);
    if (cursor_left(&symbols) >= sizeof(uint32_t))
        memset(data + (symbols.at - data), 0, sizeof(uint32_t));
}

bool llvm_bitcode_mark(uint8_t *data, size_t len, const struct llvm_marks *marks,
                       struct llvm_listing *listing, prof_error *err)
{
    if (!llvm_is_bitcode(data, len))
        return fail_damaged(err);
    struct bitstream stream;
    struct bit_record record = {0};
    struct bit_block top = bitstream_open(&stream, data, len), block;
    const struct bitcode_module file = {
        &stream, &record, data, find_blob(data, len, STRINGS_BLOCK), marks, listing, .err = err};
    bool ok = true, has_module = false;
    while (ok && bitstream_next(&stream, &top, &block, &record) == BIT_BLOCK) {
        has_module |= block.id == MODULE_BLOCK;
        ok = block.id != MODULE_BLOCK || read_module(file, &block);
        bitstream_leave(&stream, &block);
    }
    ok = ok && ((has_module && !stream.failed) || fail_damaged(err));
    if (ok && marks)
        discard_symbols(data, len);
    bitstream_leave(&stream, &top);
    vec_free(&record.values);
    bitstream_close(&stream);
    return ok;
}
