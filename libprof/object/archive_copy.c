#include "object/archive_copy.h"

#include <ar.h>
#include <endian.h>
#include <string.h>

#include "base/hash.h"
#include "object/archive.h"

struct copier {
    const char *path;
    member_exchanger *exchange;
    void *context;
    struct buf *out;
    struct map moved; /* a member's offset in the copy, by that in the original */
};

static void add_member(struct buf *out, const struct ar_hdr *header, const struct mapping *content)
{
    buf_add(out, header, offsetof(struct ar_hdr, ar_size));
    buf_printf(out, "%-10zu" ARFMAG, content->len);
    buf_add(out, content->data, content->len);
    if (content->len % 2)
        buf_add_u8(out, '\n');
}

static bool copy_member(struct copier *copier, const struct ar_hdr *header,
                        const struct archive_member *member, prof_error *err)
{
    struct mapping outside = {0}, other = {0};
    if (!member->data && !fs_map(archive_member_path(copier->path, member).s, &outside, err))
        return false;
    const struct mapping own = member->data ? (struct mapping){member->data, member->len} : outside;
    const bool exchanged = copier->exchange(copier->context, &own, &other);
    add_member(copier->out, header, exchanged ? &other : &own);
    fs_unmap(&outside);
    fs_unmap(&other);
    return true;
}

static uint32_t big_endian_at(const char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return be32toh(value);
}

/* The index is the first member: the number of symbols, and then the offset of each one's member.
 */
static bool update_index(const struct copier *copier, size_t tables_end)
{
    char *const index = copier->out->data + SARMAG + sizeof(struct ar_hdr);
    const char *const end = copier->out->data + tables_end;
    if (end < index + sizeof(uint32_t) || !str_starts(copier->out->data + SARMAG, "/ "))
        return false;
    char *entry = index + sizeof(uint32_t);
    for (uint32_t left = big_endian_at(index); left; left--, entry += sizeof(uint32_t)) {
        if (entry + sizeof(uint32_t) > end)
            return false;
        const uint64_t *const offset = map_get(&copier->moved, big_endian_at(entry));
        if (!offset || *offset > UINT32_MAX)
            return false;
        memcpy(entry, &(uint32_t){htobe32((uint32_t)*offset)}, sizeof(uint32_t));
    }
    return true;
}

static bool copy_all(struct copier *copier, const struct mapping *file, prof_error *err)
{
    struct archive_walk walk;
    struct archive_member member;
    if (!archive_walk_begin(&walk, file->data, file->len))
        return fail_invalid(err, "%s: not an archive", copier->path);
    buf_add_str(copier->out, ARMAG);
    size_t tables_end = 0;
    while (archive_walk_next(&walk, &member)) {
        const size_t offset = (size_t)((const uint8_t *)walk.header - file->data);
        if (!tables_end) {
            tables_end = offset;
            buf_add(copier->out, file->data + SARMAG, tables_end - SARMAG);
        }
        copier->out->failed |= !map_set(&copier->moved, offset, copier->out->len);
        if (!copy_member(copier, walk.header, &member, err))
            return false;
    }
    if (copier->out->failed)
        return fail_memory(err);
    if (!update_index(copier, tables_end))
        return fail_invalid(err, "%s: the archive has no usable symbol index", copier->path);
    return true;
}

bool archive_copy(const char *path, member_exchanger *exchange, void *context, struct buf *out,
                  prof_error *err)
{
    struct copier copier = {path, exchange, context, out, {0}};
    struct mapping file;
    if (!fs_map(path, &file, err))
        return false;
    const bool ok = copy_all(&copier, &file, err);
    map_free(&copier.moved);
    fs_unmap(&file);
    return ok;
}
