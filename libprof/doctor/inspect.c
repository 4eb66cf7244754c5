#include "doctor/inspect.h"

#include <archive.h>
#include <inttypes.h>
#include <string.h>

#include "base/fs.h"
#include "bundle/unpack.h"
#include "object/note.h"
#include "toolchain/registry/registry.h"

enum { BLOCK_SIZE = 64 * 1024 };

#define AR_MAGIC "!<arch>\n"

struct inspection {
    struct strv *found;
    struct buf member;
    bool wants_payload; /* the archive is a wrapping, whose real content is still to come */
    prof_error *err;
};

/* An archive that is a member of another, read as it is unpacked. */
struct payload {
    struct archive *outer;
    char block[BLOCK_SIZE];
};

static bool has_magic(const void *data, size_t len, const char *magic)
{
    return len >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

static bool is_compiled(const void *data, size_t len)
{
    return has_magic(data, len, "\177ELF") || has_magic(data, len, "BC\xc0\xde") ||
           (has_magic(data, len, AR_MAGIC) && !has_magic(data, len, AR_MAGIC "debian-binary"));
}

/* Gentoo's older packages end in metadata, its big-endian length and "STOP". */
static size_t length_without_xpak(const uint8_t *data, size_t len)
{
    if (len < 16 || memcmp(data + len - 16, "XPAKSTOP", 8) != 0)
        return len;
    size_t metadata = 0;
    for (size_t i = len - 8; i < len - 4; i++)
        metadata = metadata << 8 | data[i];
    return metadata <= len - 8 ? len - 8 - metadata : len;
}

static bool begin(struct unpacker *archive, prof_error *err)
{
    if (!unpack_begin(archive, INSPECT_MAX_UNPACKED, err))
        return false;
    unpack_allow_others(archive);
    archive_read_support_format_ar(archive->archive);
    archive_read_support_filter_rpm(archive->archive);
    archive_read_support_filter_compress(archive->archive);
    archive_read_support_filter_lz4(archive->archive);
    archive_read_support_filter_lzip(archive->archive);
    archive_read_support_filter_lzma(archive->archive);
    return true;
}

/* Reads the rest of a member only if its first bytes show compiled code. */
static bool inspect_member(struct inspection *in, struct unpacker *archive)
{
    const char *name = archive->name;
    char start[sizeof AR_MAGIC "debian-binary"];
    const la_ssize_t len = archive_read_data(archive->archive, start, sizeof start);
    if (len < 0)
        return unpack_fail(archive, in->err);
    if (!is_compiled(start, (size_t)len))
        return true;
    if (archive->size > INSPECT_MAX_BINARY)
        return fail_invalid(in->err, "%s is larger than %" PRIu64 " GiB", name,
                            INSPECT_MAX_BINARY >> 30);
    buf_clear(&in->member);
    buf_add(&in->member, start, (size_t)len);
    if (!unpack_data(archive, &in->member, in->err))
        return false;
    if (holds_instrumented_code(in->member.data, in->member.len))
        strv_add(in->found, str_starts(name, "./") ? name + 2 : name);
    return true;
}

static la_ssize_t read_payload(struct archive *reader, void *context, const void **block)
{
    struct payload *payload = context;
    (void)reader;
    *block = payload->block;
    return archive_read_data(payload->outer, payload->block, sizeof payload->block);
}

static bool inspect_members(struct inspection *in, struct unpacker *archive, bool outermost);

static bool inspect_payload(struct inspection *in, const struct unpacker *outer)
{
    struct payload payload = {.outer = outer->archive};
    struct unpacker inner;
    in->wants_payload = false;
    bool ok = begin(&inner, in->err);
    if (ok && archive_read_open(inner.archive, &payload, NULL, read_payload, NULL) != ARCHIVE_OK)
        ok = unpack_fail(&inner, in->err);
    if (ok)
        ok = inspect_members(in, &inner, false);
    unpack_close(&inner);
    return ok || fail_in(in->err, outer->name);
}

static bool inspect_members(struct inspection *in, struct unpacker *archive, bool outermost)
{
    while (unpack_next(archive, in->err)) {
        if (!archive->name)
            return !in->wants_payload || fail_invalid(in->err, "the package's files are missing");
        const char *base = path_base(archive->name);
        in->wants_payload |= outermost && str_matches(base, "debian-binary gpkg-1");
        const bool is_payload = in->wants_payload && str_matches(base, "data.tar* image.tar*") &&
                                !str_ends(base, ".sig");
        if (!(is_payload ? inspect_payload(in, archive) : inspect_member(in, archive)))
            return false;
    }
    return false;
}

static bool inspect_archive(const uint8_t *data, size_t len, struct strv *found, prof_error *err)
{
    struct inspection in = {found, .err = err};
    struct unpacker archive;
    bool ok = begin(&archive, err);
    if (ok && archive_read_open_memory(archive.archive, data, length_without_xpak(data, len)) !=
                  ARCHIVE_OK)
        ok = fail_invalid(err, "neither compiled code nor a package archive, or a damaged one");
    if (ok)
        ok = inspect_members(&in, &archive, true);
    unpack_close(&archive);
    buf_free(&in.member);
    return ok;
}

bool inspect_bytes(const char *name, const uint8_t *data, size_t len, struct strv *found,
                   prof_error *err)
{
    if (!len)
        return fail_invalid(err, "%s: the file is empty", name);
    if (!is_compiled(data, len)) {
        if (!inspect_archive(data, len, found, err))
            return fail_in(err, name);
    } else if (holds_instrumented_code(data, len)) {
        strv_add(found, name);
    }
    return !found->failed || fail_memory(err);
}

bool inspect_file(const char *path, struct strv *found, prof_error *err)
{
    struct mapping file;
    if (!fs_map(path, &file, err))
        return false;
    const bool ok = inspect_bytes(path, file.data, file.len, found, err);
    fs_unmap(&file);
    return ok;
}
