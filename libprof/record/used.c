#include "record/used.h"

#include "base/fs.h"

struct path used_path(const char *log)
{
    return path_of("%s.used", log);
}

bool used_note(const char *log, uint64_t object, const uint64_t *ids, size_t len, prof_error *err)
{
    struct buf note = {0};
    buf_add_u64(&note, object);
    buf_add_varint(&note, len);
    for (size_t i = 0; i < len; i++)
        buf_add_u64(&note, ids[i]);
    const bool ok = fs_append(used_path(log).s, &note, err);
    buf_free(&note);
    return ok;
}

static bool next_note(struct cursor *in, uint64_t *object, struct cursor *ids)
{
    *object = cursor_u64(in);
    *ids = cursor_split(in, cursor_count(in) * sizeof(uint64_t));
    return !in->failed;
}

bool used_read(const char *log, struct map *used, prof_error *err)
{
    const struct path path = used_path(log);
    struct mapping file;
    if (!fs_exists(path.s))
        return true;
    if (!fs_map(path.s, &file, err))
        return false;
    struct map notes_left = {0}; /* by object */
    struct cursor ids;
    uint64_t object;
    bool ok = true;
    for (struct cursor in = cursor_over(file.data, file.len);
         ok && next_note(&in, &object, &ids);) {
        uint64_t *left = map_put(&notes_left, object);
        if ((ok = left != NULL))
            ++*left;
    }
    for (struct cursor in = cursor_over(file.data, file.len);
         ok && next_note(&in, &object, &ids);) {
        uint64_t *left = map_get(&notes_left, object);
        const bool replaced = left && --*left && object;
        while (ok && !replaced && cursor_left(&ids))
            ok = map_put(used, cursor_u64(&ids)) != NULL;
    }
    map_free(&notes_left);
    fs_unmap(&file);
    return ok || fail_memory(err);
}
