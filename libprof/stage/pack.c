#include "stage/pack.h"

#include <string.h>
#include <zlib.h>

#include "base/fs.h"

/* zlib cannot shrink anything further than this. */
enum { BEST_RATIO = 1032 };
static const char magic[] = "profctl-pack 1\n";

static bool is_packed_name(const char *name)
{
    const char *id = str_after(name, "build/units/");
    uint64_t number;
    if (!id)
        id = str_after(name, "build/binaries/");
    return id ? str_to_u64(id, 16, &number)
              : str_matches(name, "stage record build/log build/log.used");
}

static bool gather(const struct stage *stage, struct buf *files, prof_error *err)
{
    struct strv paths = {0};
    bool ok = fs_list_files(stage->dir.s, &paths, err);
    vec_each (path, &paths) {
        const char *name = path_below(*path, stage->dir.s);
        struct buf content = {0};
        if (!ok || !name || !is_packed_name(name))
            continue;
        ok = fs_read(*path, PACK_MAX_BYTES, &content, err);
        buf_add_cstr(files, name);
        buf_add_varint(files, content.len);
        buf_add(files, buf_str(&content), content.len);
        buf_free(&content);
    }
    strv_free(&paths);
    return ok && (!files->failed || fail_memory(err));
}

bool pack_write(const struct stage *stage, const char *path, prof_error *err)
{
    struct buf files = {0}, pack = {0};
    bool ok = gather(stage, &files, err);
    if (ok && files.len > PACK_MAX_BYTES)
        ok = fail(err, "%s: the build's records pass the limit of %d bytes", path, PACK_MAX_BYTES);
    if (ok) {
        uLongf size = compressBound(files.len);
        buf_add_str(&pack, magic);
        buf_add_u64(&pack, files.len);
        char *room = buf_reserve(&pack, size);
        if (room && compress((Bytef *)room, &size, (const Bytef *)files.data, files.len) == Z_OK)
            buf_advance(&pack, size);
        else
            pack.failed = true;
        ok = fs_write(path, &pack, 0, err);
    }
    buf_free(&files);
    buf_free(&pack);
    return ok;
}

static bool visit(struct cursor in, pack_visitor *take, void *context, prof_error *err)
{
    for (size_t count = 0; cursor_left(&in); count++) {
        const char *name = cursor_cstr(&in);
        const size_t len = cursor_count(&in);
        const struct buf content = {.data = (char *)cursor_take(&in, len), .len = len};
        if (count == PACK_MAX_FILES)
            return fail_invalid(err, "more than %d files", PACK_MAX_FILES);
        if (in.failed || !is_packed_name(name))
            return fail_invalid(err, "damaged");
        if (!take(context, name, &content, err))
            return false;
    }
    return true;
}

bool pack_decode(const void *data, size_t len, pack_visitor *take, void *context, prof_error *err)
{
    struct cursor in = cursor_over(data, len);
    const uint8_t *head = cursor_take(&in, strlen(magic));
    const uint64_t claimed = cursor_u64(&in);
    if (in.failed || memcmp(head, magic, strlen(magic)) != 0)
        return fail_invalid(err, "damaged, or written by a newer profctl");
    if (claimed > PACK_MAX_BYTES || claimed / BEST_RATIO > len)
        return fail_invalid(err, "damaged, or larger than the limit of %d bytes", PACK_MAX_BYTES);
    uLongf size = (uLongf)claimed;
    Bytef *files = malloc(size + 1);
    if (!files)
        return fail_memory(err);
    const bool ok = uncompress(files, &size, in.at, cursor_left(&in)) == Z_OK
                        ? visit(cursor_over(files, size), take, context, err)
                        : fail_invalid(err, "damaged");
    free(files);
    return ok;
}

static bool write_file(void *dir, const char *name, const struct buf *content, prof_error *err)
{
    const struct path path = path_of("%s/%s", (const char *)dir, name);
    if (!fs_make_dirs(path_dir(path.s).s, 0755, err))
        return false;
    return fs_write(path.s, content, 0, err);
}

bool pack_read(const struct store *store, const char *path, const char *dir, struct stage *stage,
               prof_error *err)
{
    struct mapping file;
    *stage = (struct stage){0};
    if (!fs_map(path, &file, err))
        return false;
    const bool ok = pack_decode(file.data, file.len, write_file, (void *)dir, err)
                        ? stage_load(dir, stage, err)
                        : fail_in(err, path);
    fs_unmap(&file);
    strv_free(&stage->package.recipe);
    stage->session.store = store->dir;
    return ok;
}
