#include "object/ar.h"

#include <ar.h>
#include <gelf.h>
#include <string.h>

#include "base/fs.h"
#include "object/symbols.h"

static void add_header(struct buf *out, const char *name, size_t size)
{
    buf_printf(out, "%-16s%-12d%-6d%-6d%-8d%-10zu" ARFMAG, name, 0, 0, 0, 644, size);
}

static void pad(struct buf *out)
{
    if (out->len % 2)
        buf_add_u8(out, '\n');
}

/* The index is big-endian. */
static uint32_t take_index_word(struct cursor *in)
{
    return __builtin_bswap32(cursor_u32(in));
}

static bool load_index(struct ar *archive, struct cursor index, size_t first_member,
                       prof_error *err)
{
    const size_t count = take_index_word(&index);
    struct cursor offsets =
        cursor_split(&index, count > cursor_left(&index) ? SIZE_MAX : 4 * count);
    for (size_t i = 0; i < count && !index.failed; i++) {
        const size_t offset = take_index_word(&offsets);
        index.failed = offset < first_member;
        buf_add_cstr(&archive->symbols, cursor_cstr(&index));
        if (!vec_add(&archive->offsets, offset - first_member))
            return fail_memory(err);
    }
    return !index.failed || fail_invalid(err, "the archive's symbol index is damaged");
}

bool ar_load(struct ar *archive, const void *data, size_t len, prof_error *err)
{
    struct cursor in = cursor_over(data, len);
    const uint8_t *magic = cursor_take(&in, SARMAG);
    if (!magic || memcmp(magic, ARMAG, SARMAG) != 0)
        return fail_invalid(err, "not an ordinary static library");
    const struct ar_hdr *header = (const void *)cursor_take(&in, sizeof *header);
    if (!header || memcmp(header->ar_name, "/ ", 2) != 0)
        return fail_invalid(err, "the archive has no 32-bit symbol index; run ranlib on it");
    char digits[sizeof header->ar_size + 1] = {0};
    memcpy(digits, header->ar_size, sizeof header->ar_size);
    const size_t size = strtoul(digits, NULL, 10);
    const struct cursor index = cursor_split(&in, size);
    cursor_take(&in, size % 2);
    if (in.failed)
        return fail_invalid(err, "the archive is cut short");
    buf_add(&archive->members, in.at, cursor_left(&in));
    pad(&archive->members);
    return load_index(archive, index, len - cursor_left(&in), err);
}

static bool index_symbol(void *context, const char *name, GElf_Sym *symbol)
{
    struct ar *archive = context;
    (void)symbol;
    buf_add_cstr(&archive->symbols, name);
    return vec_add(&archive->offsets, archive->members.len);
}

bool ar_add(struct ar *archive, const char *name, const struct buf *object, prof_error *err)
{
    if (!symbols_visit(object, index_symbol, archive, err))
        return fail_in(err, name);
    add_header(&archive->members, path_of("%.15s/", name).s, object->len);
    buf_add(&archive->members, object->data, object->len);
    pad(&archive->members);
    return true;
}

bool ar_write(const struct ar *archive, const char *path, prof_error *err)
{
    const size_t index_size = (4 + 4 * archive->offsets.len + archive->symbols.len + 1) / 2 * 2;
    const size_t first_member = SARMAG + sizeof(struct ar_hdr) + index_size;
    if (archive->members.failed || archive->symbols.failed)
        return fail_memory(err);
    if ((uint64_t)first_member + archive->members.len > UINT32_MAX)
        return fail(err, "%s: the archive would be larger than 4 GiB", path);
    struct buf out = {0};
    buf_add_str(&out, ARMAG);
    add_header(&out, "/", index_size);
    buf_add_u32(&out, __builtin_bswap32((uint32_t)archive->offsets.len));
    vec_each (offset, &archive->offsets)
        buf_add_u32(&out, __builtin_bswap32((uint32_t)(first_member + *offset)));
    buf_add(&out, buf_str(&archive->symbols), archive->symbols.len + archive->symbols.len % 2);
    buf_add(&out, archive->members.data, archive->members.len);
    const bool ok = fs_write(path, &out, 0, err);
    buf_free(&out);
    return ok;
}

void ar_free(struct ar *archive)
{
    buf_free(&archive->members);
    buf_free(&archive->symbols);
    vec_free(&archive->offsets);
}
