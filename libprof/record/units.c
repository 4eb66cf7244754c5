#include "record/units.h"

#include <inttypes.h>

#include "base/fs.h"
#include "base/rows.h"

static const char binary_format[] = "profctl-binary\t1\n";

struct path unit_path(const char *records_dir, uint64_t unit)
{
    return path_of("%s/units/%016" PRIx64, records_dir, unit);
}

struct path binary_record_path(const char *records_dir, uint64_t binary)
{
    return path_of("%s/binaries/%016" PRIx64, records_dir, binary);
}

static bool write_record(const char *path, struct buf *content, prof_error *err)
{
    bool ok = fs_make_dirs(path_dir(path).s, 0755, err);
    if (ok)
        ok = fs_write(path, content, 0, err);
    buf_free(content);
    return ok;
}

bool unit_write(const char *records_dir, uint64_t unit, const struct profile *profile,
                prof_error *err)
{
    struct buf content = {0};
    profile_encode(profile, PROFILE_WITH_IDENTS, &content);
    return write_record(unit_path(records_dir, unit).s, &content, err);
}

bool binary_record_write(const char *records_dir, uint64_t binary, const struct buf *rows,
                         prof_error *err)
{
    struct buf content = {.failed = rows->failed};
    buf_add_str(&content, binary_format);
    buf_add(&content, rows->data, rows->len);
    return write_record(binary_record_path(records_dir, binary).s, &content, err);
}

bool binary_record_read(const char *records_dir, uint64_t binary, struct buf *rows, prof_error *err)
{
    const struct path path = binary_record_path(records_dir, binary);
    if (!fs_exists(path.s))
        return true;
    if (!fs_read(path.s, RECORD_MAX_BYTES, rows, err))
        return false;
    return str_starts(buf_str(rows), binary_format) ||
           fail_invalid(err, "%s: not a binary's record in a known format", path.s);
}

static bool copy_folder(const char *from_dir, const char *to_dir, const char *folder,
                        prof_error *err)
{
    const struct path from = path_of("%s/%s", from_dir, folder);
    struct strv files = {0};
    bool ok = !fs_exists(from.s) || fs_list_files(from.s, &files, err);
    vec_each (file, &files) {
        struct buf content = {0};
        uint64_t id;
        if (!ok || !str_to_u64(path_base(*file), 16, &id))
            continue;
        ok = fs_read(*file, RECORD_MAX_BYTES, &content, err);
        if (ok)
            ok = write_record(path_of("%s/%s/%s", to_dir, folder, path_base(*file)).s, &content,
                              err);
        buf_free(&content);
    }
    strv_free(&files);
    return ok;
}

bool records_copy(const char *from_dir, const char *to_dir, prof_error *err)
{
    if (!copy_folder(from_dir, to_dir, "units", err))
        return false;
    return copy_folder(from_dir, to_dir, "binaries", err);
}
