#include "doctor/inspect.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <string.h>

#include "base/fs.h"
#include "object/note.h"
#include "toolchain/registry/registry.h"

enum { BLOCK_SIZE = 64 * 1024 };

#define AR_MAGIC "!<arch>\n"

struct inspection {
    struct strv *found;
    struct buf member;
    uint64_t unpacked;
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

static struct archive *new_reader(void)
{
    /* Not "all" filters, some of which run other programs. */
    static int (*const supports[])(struct archive *) = {
        archive_read_support_format_ar,    archive_read_support_format_cpio,
        archive_read_support_format_tar,   archive_read_support_filter_rpm,
        archive_read_support_filter_bzip2, archive_read_support_filter_compress,
        archive_read_support_filter_gzip,  archive_read_support_filter_lz4,
        archive_read_support_filter_lzip,  archive_read_support_filter_lzma,
        archive_read_support_filter_xz,    archive_read_support_filter_zstd,
    };
    struct archive *reader = archive_read_new();
    for (size_t i = 0; reader && i < COUNT_OF(supports); i++)
        supports[i](reader);
    return reader;
}

static bool fail_reading(struct archive *reader, const char *what, prof_error *err)
{
    const char *cause = archive_error_string(reader);
    return fail_invalid(err, "%s (%s)", what, cause ? cause : "it ends too soon");
}

/* Adds a block to the member in hand; `more` says whether there was one. */
static bool read_block(struct inspection *in, struct archive *reader, bool *more)
{
    char *room = buf_reserve(&in->member, BLOCK_SIZE);
    if (!room)
        return fail_memory(in->err);
    const la_ssize_t got = archive_read_data(reader, room, BLOCK_SIZE);
    if (got < 0)
        return fail_reading(reader, "the archive is damaged", in->err);
    buf_advance(&in->member, (size_t)got);
    *more = got > 0;
    return true;
}

static bool inspect_member(struct inspection *in, struct archive *reader, const char *name,
                           uint64_t size)
{
    bool more;
    buf_clear(&in->member);
    if (!read_block(in, reader, &more))
        return false;
    if (!is_compiled(in->member.data, in->member.len))
        return true;
    if (size > INSPECT_MAX_BINARY)
        return fail_invalid(in->err, "%s is larger than %" PRIu64 " GiB", name,
                            INSPECT_MAX_BINARY >> 30);
    while (more)
        if (!read_block(in, reader, &more))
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

static bool inspect_members(struct inspection *in, struct archive *reader, bool outermost);

static bool inspect_payload(struct inspection *in, struct archive *outer, const char *name)
{
    struct payload payload = {.outer = outer};
    struct archive *reader = new_reader();
    if (!reader)
        return fail_memory(in->err);
    in->wants_payload = false;
    const bool ok = archive_read_open(reader, &payload, NULL, read_payload, NULL) == ARCHIVE_OK
                        ? inspect_members(in, reader, false)
                        : fail_reading(reader, "cannot be unpacked", in->err);
    archive_read_free(reader);
    return ok || fail_in(in->err, name);
}

static bool inspect_entry(struct inspection *in, struct archive *reader,
                          struct archive_entry *entry, bool outermost)
{
    const char *name = archive_entry_pathname(entry);
    const uint64_t size = (uint64_t)archive_entry_size(entry);
    name = name ? name : "(a name in another encoding)";
    if (size > INSPECT_MAX_UNPACKED - in->unpacked)
        return fail_invalid(in->err, "unpacks to more than %" PRIu64 " GiB",
                            INSPECT_MAX_UNPACKED >> 30);
    in->unpacked += size;
    const char *base = path_base(name);
    if (outermost && str_matches(base, "debian-binary gpkg-1"))
        in->wants_payload = true;
    if (outermost && in->wants_payload && str_matches(base, "data.tar* image.tar*") &&
        !str_ends(base, ".sig"))
        return inspect_payload(in, reader, name);
    return archive_entry_filetype(entry) != AE_IFREG || inspect_member(in, reader, name, size);
}

static bool inspect_members(struct inspection *in, struct archive *reader, bool outermost)
{
    for (;;) {
        struct archive_entry *entry;
        const int status = archive_read_next_header(reader, &entry);
        if (status == ARCHIVE_EOF)
            return !in->wants_payload || fail_invalid(in->err, "the package's files are missing");
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_reading(reader, "the archive is damaged", in->err);
        if (!inspect_entry(in, reader, entry, outermost))
            return false;
    }
}

static bool inspect_archive(const uint8_t *data, size_t len, struct strv *found, prof_error *err)
{
    struct inspection in = {found, .err = err};
    struct archive *reader = new_reader();
    if (!reader)
        return fail_memory(err);
    const bool ok =
        archive_read_open_memory(reader, data, length_without_xpak(data, len)) == ARCHIVE_OK
            ? inspect_members(&in, reader, true)
            : fail_reading(reader, "neither compiled code nor a package archive", err);
    archive_read_free(reader);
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
