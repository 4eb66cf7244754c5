#include "bundle/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <libdeflate.h>
#include <string.h>

#include "base/fs.h"
#include "bundle/bundle.h"

/* An entry costs at least this much room, which also bounds their number. */
enum { HEADER_BYTES = 512, STEP_BYTES = 1 << 18, AT_ONCE_MAX_BYTES = 1 << 26 };
enum { ARCHIVE_MAX_BYTES = 1 << 30, ARCHIVE_MAX_DEPTH = 100, ARCHIVE_MAX_FILES = 200000 };

bool unpack_fail(const struct unpacker *in, prof_error *err)
{
    const char *cause = archive_error_string(in->archive);
    if (archive_errno(in->archive) == ENOMEM)
        return fail_memory(err);
    return fail_invalid(err, "the archive is truncated or damaged (%s)",
                        cause ? cause : "it ends too soon");
}

bool unpack_count(struct unpacker *in, uint64_t bytes, prof_error *err)
{
    if (bytes > in->limit - in->unpacked)
        return fail_invalid(err, "the archive expands past the limit of its size, %" PRIu64 " GiB",
                            in->limit >> 30);
    in->unpacked += bytes;
    return true;
}

bool unpack_begin(struct unpacker *in, uint64_t limit, prof_error *err)
{
    *in = (struct unpacker){.archive = archive_read_new(), .limit = limit};
    if (!in->archive)
        return fail_memory(err);
    archive_read_support_format_tar(in->archive);
    archive_read_support_filter_gzip(in->archive);
    return true;
}

/* Not "all" filters, some of which run other programs. */
void unpack_allow_others(struct unpacker *in)
{
    archive_read_support_format_cpio(in->archive);
    archive_read_support_filter_bzip2(in->archive);
    archive_read_support_filter_xz(in->archive);
    archive_read_support_filter_zstd(in->archive);
}

/* Compression within compression multiplies what a small file can cost. */
static bool check_filters(const struct unpacker *in, prof_error *err)
{
    return archive_filter_count(in->archive) <= 2 ||
           fail_invalid(err, "the archive is compressed more than once");
}

/*
 * Inflating is much of a merge's work, and libdeflate is far faster at it than libarchive's zlib.
 * Whatever is large or unusual is left to the latter, which streams and says what is wrong.
 */
static bool inflate_at_once(const void *data, size_t len, struct buf *out)
{
    struct cursor trailer = cursor_over(data, len);
    cursor_take(&trailer, len - sizeof(uint32_t));
    const size_t size = cursor_u32(&trailer);
    char *room = size <= AT_ONCE_MAX_BYTES ? buf_reserve(out, size) : NULL;
    struct libdeflate_decompressor *inflater = room ? libdeflate_alloc_decompressor() : NULL;
    size_t used = 0;
    if (inflater && libdeflate_gzip_decompress_ex(inflater, data, len, room, size, &used, NULL) ==
                        LIBDEFLATE_SUCCESS)
        buf_advance(out, size);
    libdeflate_free_decompressor(inflater);
    return used == len && out->len && str_eq(out->data, BUNDLE_MANIFEST);
}

bool unpack_bundle(struct unpacker *in, const void *data, size_t len, uint64_t limit,
                   prof_error *err)
{
    if (!unpack_begin(in, limit, err))
        return false;
    if (inflate_at_once(data, len, &in->inflated))
        data = in->inflated.data, len = in->inflated.len;
    if (archive_read_open_memory(in->archive, data, len) == ARCHIVE_OK)
        return check_filters(in, err);
    return archive_errno(in->archive) == ENOMEM
               ? fail_memory(err)
               : fail_invalid(err, "not a bundle, or a truncated or damaged one");
}

static bool unpack_any(struct unpacker *in, const char *path, uint64_t limit, prof_error *err)
{
    if (!unpack_begin(in, limit, err))
        return false;
    unpack_allow_others(in);
    archive_read_support_format_zip(in->archive);
    if (archive_read_open_filename(in->archive, path, STEP_BYTES) != ARCHIVE_OK)
        return fail_invalid(
            err, "truncated or damaged, or not a bundle, an archive or a compiler's profile");
    return check_filters(in, err);
}

bool unpack_stream(struct unpacker *in, struct cursor data, uint64_t limit, prof_error *err)
{
    *in = (struct unpacker){.archive = archive_read_new(), .limit = limit};
    if (!in->archive)
        return fail_memory(err);
    archive_read_support_format_raw(in->archive);
    archive_read_support_filter_gzip(in->archive);
    archive_read_support_filter_bzip2(in->archive);
    archive_read_support_filter_lzma(in->archive);
    archive_read_support_filter_xz(in->archive);
    archive_read_support_filter_zstd(in->archive);
    if (archive_read_open_memory(in->archive, data.at, cursor_left(&data)) != ARCHIVE_OK)
        return unpack_fail(in, err);
    return check_filters(in, err) && unpack_next(in, err);
}

void unpack_close(struct unpacker *in)
{
    archive_read_free(in->archive);
    in->archive = NULL;
    buf_free(&in->inflated);
}

bool unpack_next(struct unpacker *in, prof_error *err)
{
    struct archive_entry *entry;
    const int status = archive_read_next_header(in->archive, &entry);
    in->name = NULL;
    if (status == ARCHIVE_EOF)
        return true;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return unpack_fail(in, err);
    const char *name = archive_entry_pathname(entry);
    in->name = name ? name : "";
    in->regular = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
    in->size = (uint64_t)archive_entry_size(entry);
    return unpack_count(in, saturating_add(HEADER_BYTES, in->size), err);
}

bool unpack_data(struct unpacker *in, struct buf *out, prof_error *err)
{
    /* The stated size may be a lie either way, so memory is taken only as the bytes arrive. */
    for (uint64_t paid = in->size;;) {
        const size_t step = paid && paid < STEP_BYTES ? (size_t)paid : paid ? STEP_BYTES : 4096;
        char *room = buf_reserve(out, step);
        if (!room)
            return fail_memory(err);
        const la_ssize_t got = archive_read_data(in->archive, room, step);
        if (got <= 0)
            return got == 0 || unpack_fail(in, err);
        buf_advance(out, (size_t)got);
        if (paid)
            paid -= (uint64_t)got;
        else if (!unpack_count(in, (uint64_t)got, err))
            return false;
    }
}

static bool check_name(const char *name, prof_error *err)
{
    size_t depth = 0;
    for (const char *at = name; *at; at++)
        depth += *at == '/';
    if (depth > ARCHIVE_MAX_DEPTH)
        return fail_invalid(err, "an entry is more than %d folders deep", ARCHIVE_MAX_DEPTH);
    return !strstr(path_of("/%s/", name).s, "/../") ||
           fail_invalid(err, "the entry '%.200s' leads out of the archive", name);
}

/* No link is ever made, so a name without ".." stays below the folder, even an absolute one. */
static bool copy_entry(struct unpacker *in, const char *dir, prof_error *err)
{
    const struct path path = path_of("%s/%s", dir, in->name);
    struct buf content = {0};
    if (!fs_make_dirs(path_dir(path.s).s, 0700, err))
        return false;
    bool ok = unpack_data(in, &content, err);
    if (ok)
        ok = fs_write(path.s, &content, 0, err);
    buf_free(&content);
    return ok;
}

bool unpack_matching(const char *path, const char *patterns, const char *dir, prof_error *err)
{
    struct unpacker in;
    bool ok = unpack_any(&in, path, ARCHIVE_MAX_BYTES, err);
    for (size_t copied = 0; ok && (ok = unpack_next(&in, err)) && in.name;) {
        ok = check_name(in.name, err);
        if (ok && in.regular && str_matches(path_base(in.name), patterns))
            ok = ++copied <= ARCHIVE_MAX_FILES
                     ? copy_entry(&in, dir, err)
                     : fail_invalid(err, "more than %d files", ARCHIVE_MAX_FILES);
    }
    unpack_close(&in);
    return ok;
}
