#include "object/archive_writer.h"

#include <ar.h>

#include "base/fs.h"
#include "base/hash.h"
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

static bool load_index(struct archive_writer *archive, struct cursor index, size_t first_member,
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

bool archive_writer_load(struct archive_writer *archive, const void *data, size_t len,
                         prof_error *err)
{
    struct archive_walk walk;
    struct cursor index;
    if (!archive_walk_begin(&walk, data, len) || walk.thin)
        return fail_invalid(err, "not an ordinary static library");
    if (!archive_walk_index(&walk, &index, err))
        return false;
    buf_add(&archive->members, walk.in.at, cursor_left(&walk.in));
    pad(&archive->members);
    return load_index(archive, index, len - cursor_left(&walk.in), err);
}

static void add_entry(struct buf *out, const char *name, const void *data, size_t len)
{
    add_header(out, name, len);
    buf_add(out, data, len);
    pad(out);
}

bool archive_writer_refill(struct archive_writer *archive, const void *data, size_t len,
                           member_filler *fill, void *context)
{
    struct archive_walk walk;
    struct archive_member member;
    struct cursor index;
    if (!archive_walk_begin(&walk, data, len))
        return false;
    if (archive_walk_index(&walk, &index, NULL) && !load_index(archive, index, 0, NULL))
        return false;
    struct map moved = {0}; /* by a member's old offset, its new one */
    struct buf content = {0};
    bool ok = true;
    for (; ok && archive_walk_next(&walk, &member); buf_clear(&content)) {
        if (!archive->members.len && cursor_left(&walk.long_names))
            add_entry(&archive->members, "//", walk.long_names.at, cursor_left(&walk.long_names));
        fill(context, &member, &content);
        const uint64_t old = (uint64_t)((const char *)walk.header - (const char *)data);
        ok = !content.failed && map_set(&moved, old, archive->members.len);
        add_entry(&archive->members, path_of("%.16s", walk.header->ar_name).s, buf_str(&content),
                  content.len);
    }
    vec_each (offset, &archive->offsets) {
        const uint64_t *now = map_get(&moved, *offset);
        ok = ok && now;
        *offset = now ? *now : 0;
    }
    buf_free(&content);
    map_free(&moved);
    return ok;
}

static bool index_symbol(void *context, const char *name, GElf_Sym *symbol)
{
    struct archive_writer *archive = context;
    (void)symbol;
    buf_add_cstr(&archive->symbols, name);
    return vec_add(&archive->offsets, archive->members.len);
}

bool archive_writer_add(struct archive_writer *archive, const char *name, const struct buf *object,
                        prof_error *err)
{
    if (!symbols_visit(object, index_symbol, archive, err))
        return fail_in(err, name);
    add_entry(&archive->members, path_of("%.15s/", name).s, object->data, object->len);
    return true;
}

bool archive_writer_save(const struct archive_writer *archive, const char *path, prof_error *err)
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

void archive_writer_free(struct archive_writer *archive)
{
    buf_free(&archive->members);
    buf_free(&archive->symbols);
    vec_free(&archive->offsets);
}
