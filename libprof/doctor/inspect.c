#include "doctor/inspect.h"

#include <archive.h>
#include <inttypes.h>
#include <string.h>

#include "base/fs.h"
#include "bundle/unpack.h"
#include "doctor/rpm.h"
#include "object/note.h"
#include "profile/profile.h"
#include "toolchain/registry/registry.h"

enum { BLOCK_SIZE = 64 * 1024 };

#define AR_MAGIC "!<arch>\n"
/* Of a file's start, for is_compiled. */
#define TELLING_BYTES sizeof(AR_MAGIC "debian-binary")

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

static void note_if_instrumented(struct inspection *in, const char *name)
{
    if (holds_instrumented_code(in->member.data, in->member.len))
        strv_add(in->found, str_starts(name, "./") ? name + 2 : name);
}

static bool check_size(const char *name, uint64_t size, prof_error *err)
{
    return size <= INSPECT_MAX_BINARY ||
           fail_invalid(err, "%s is larger than %" PRIu64 " GiB", name, INSPECT_MAX_BINARY >> 30);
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
    archive_read_support_format_zip(archive->archive);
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
    char start[TELLING_BYTES];
    const la_ssize_t len = archive_read_data(archive->archive, start, sizeof start);
    if (len < 0)
        return unpack_fail(archive, in->err);
    if (!is_compiled(start, (size_t)len))
        return true;
    if (!check_size(name, archive->size, in->err))
        return false;
    buf_clear(&in->member);
    buf_add(&in->member, start, (size_t)len);
    if (!unpack_data(archive, &in->member, in->err))
        return false;
    note_if_instrumented(in, name);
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

/* Appends the next `len` bytes of a stream to the member in hand, or unless `keep`, skips them. */
static bool read_exactly(struct inspection *in, struct unpacker *stream, uint64_t len, bool keep)
{
    while (len) {
        const size_t step = len < BLOCK_SIZE ? (size_t)len : BLOCK_SIZE;
        char *room = buf_reserve(&in->member, step + 1);
        if (!room)
            return fail_memory(in->err);
        const la_ssize_t got = archive_read_data(stream->archive, room, step);
        if (got <= 0)
            return unpack_fail(stream, in->err);
        buf_advance(&in->member, keep ? (size_t)got : 0);
        len -= (uint64_t)got;
    }
    return true;
}

/* Each file's data is padded to four bytes. */
static bool inspect_rpm_file(struct inspection *in, struct unpacker *stream,
                             const struct rpm_file *file)
{
    const struct path name = path_of("%s%s", file->dir + (*file->dir == '/'), file->base);
    const uint64_t start = file->size < TELLING_BYTES ? file->size : TELLING_BYTES;
    buf_clear(&in->member);
    if (!unpack_count(stream, saturating_add(file->size, 16), in->err) ||
        !read_exactly(in, stream, start, true))
        return false;
    const bool keep = is_compiled(in->member.data, in->member.len);
    if ((keep && !check_size(name.s, file->size, in->err)) ||
        !read_exactly(in, stream, file->size - start, keep))
        return false;
    if (keep)
        note_if_instrumented(in, name.s);
    return read_exactly(in, stream, -file->size % 4, false);
}

/* An entry is "07070X", its file's number in 8 hex digits and 2 NULs. cpio's own trailer ends them.
 */
static bool inspect_rpm_files(struct inspection *in, struct unpacker *stream,
                              const struct rpm_package *package)
{
    for (size_t entries = 0; entries <= package->files.len; entries++) {
        uint64_t number;
        buf_clear(&in->member);
        if (!read_exactly(in, stream, 16, true))
            return false;
        if (str_starts(in->member.data, "07070100000000"))
            return true;
        const char *digits = str_after(in->member.data, "07070X");
        if (!digits || !str_to_u64(digits, 16, &number) || number >= package->files.len)
            break;
        if (!inspect_rpm_file(in, stream, &package->files.at[number]))
            return false;
    }
    return fail_invalid(in->err, "the package's files do not agree with its header");
}

static bool inspect_numbered_payload(const struct rpm_package *package, struct strv *found,
                                     prof_error *err)
{
    struct inspection in = {found, .err = err};
    struct unpacker stream;
    bool ok = unpack_stream(&stream, package->payload, INSPECT_MAX_UNPACKED, err);
    if (ok)
        ok = inspect_rpm_files(&in, &stream, package);
    unpack_close(&stream);
    buf_free(&in.member);
    return ok;
}

static bool inspect_rpm(const uint8_t *data, size_t len, struct strv *found, prof_error *err)
{
    struct rpm_package package = {0};
    bool ok = rpm_read_header(data, len, &package, err);
    if (ok)
        ok = package.files.len
                 ? inspect_numbered_payload(&package, found, err)
                 : inspect_archive(package.payload.at, cursor_left(&package.payload), found, err);
    vec_free(&package.files);
    return ok;
}

bool inspect_bytes(const char *name, const uint8_t *data, size_t len, struct strv *found,
                   prof_error *err)
{
    if (!len)
        return fail_invalid(err, "%s: the file is empty", name);
    if (!is_compiled(data, len)) {
        if (!(is_rpm(data, len) ? inspect_rpm : inspect_archive)(data, len, found, err))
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
