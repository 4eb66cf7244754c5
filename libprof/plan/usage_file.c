/* The store's survey/ folder: a file of rows for each day, named by its number since the epoch. */
#include <inttypes.h>

#include "base/date.h"
#include "base/fs.h"
#include "base/rows.h"
#include "plan/usage.h"

enum { VERSION = 1, MAX_BYTES = 64 << 20 };

static struct path survey_dir(const struct store *store)
{
    return path_of("%s/survey", store->dir.s);
}

static bool read_rows(struct cursor *in, struct usage *day, prof_error *err)
{
    struct strv row = {0};
    const bool named = row_next(in, &row) && row_is(&row, "profctl-survey");
    const uint64_t version = named ? row_field_u64(&row, 1) : 0;
    bool ok = true, ended = false;
    while (ok && version == VERSION && row_next(in, &row)) {
        ended = row_is(&row, "end");
        if (row_is(&row, "watched")) {
            day->watched_us = row_field_u64(&row, 1);
            day->polled_us = row_field_u64(&row, 2);
        } else if (row_is(&row, "file") && row_field_u64(&row, 1)) {
            ok = usage_add(day, row_field(&row, 2), row_field(&row, 3), row_field(&row, 4),
                           row_field_u64(&row, 1));
        }
    }
    strv_free(&row);
    if (!ok || in->failed)
        return fail_memory(err);
    if (version > VERSION)
        return fail(err, "written by a newer profctl (format %" PRIu64 ")", version);
    return (ended && day->watched_us) || fail_invalid(err, "damaged");
}

/* A missing day is an empty one, and so is a damaged one, after a warning. */
static bool add_day(const struct store *store, const char *path, struct usage *usage,
                    prof_error *err)
{
    struct buf text = {0};
    struct usage day = {0};
    prof_error cause;
    bool ok = fs_read(path, MAX_BYTES, &text, &cause);
    struct cursor in = cursor_over(buf_str(&text), text.len);
    if (ok)
        ok = read_rows(&in, &day, &cause) || fail_in(&cause, path);
    if (ok)
        ok = usage_merge(usage, &day) || fail_memory(&cause);
    usage_clear(&day);
    buf_free(&text);
    if (ok || cause.code == PROF_ERROR_NOT_FOUND)
        return true;
    if (cause.code != PROF_ERROR_INVALID)
        return fail_as(err, cause.code, "%s", cause.message);
    warn_to(store->warner, "skipping %s", cause.message);
    return true;
}

static bool is_day(const char *name, bool *recent)
{
    uint64_t day;
    if (!str_to_u64(name, 10, &day))
        return false;
    *recent = day + USAGE_DAYS > clock_day();
    return true;
}

bool usage_load(const struct store *store, struct usage *usage, prof_error *err)
{
    const struct path dir = survey_dir(store);
    struct strv names = {0};
    bool recent, ok = fs_list(dir.s, &names, err);
    vec_each (name, &names)
        if (ok && is_day(*name, &recent) && recent)
            ok = add_day(store, path_of("%s/%s", dir.s, *name).s, usage, err);
    strv_free(&names);
    return ok;
}

static bool write_day(const char *path, const struct usage *day, prof_error *err)
{
    struct buf out = {0};
    row_put_u64(&out, "profctl-survey", VERSION);
    row_begin(&out, "watched");
    row_u64(&out, day->watched_us);
    row_u64(&out, day->polled_us);
    row_end(&out);
    vec_each (file, &day->files) {
        row_begin(&out, "file");
        row_u64(&out, file->cpu_us);
        row_strs(&out, (char *[]){file->path, file->manager, file->package, NULL});
        row_end(&out);
    }
    row_begin(&out, "end");
    row_end(&out);
    const bool ok = fs_write(path, &out, 0, err);
    buf_free(&out);
    return ok;
}

static void drop_old_days(const char *dir)
{
    struct strv names = {0};
    bool recent;
    fs_list(dir, &names, NULL);
    vec_each (name, &names)
        if (is_day(*name, &recent) && !recent)
            fs_remove_tree(path_of("%s/%s", dir, *name).s, NULL);
    strv_free(&names);
}

bool usage_save(struct store *store, const struct usage *usage, prof_error *err)
{
    const struct path dir = survey_dir(store), path = path_of("%s/%" PRIu64, dir.s, clock_day());
    if (!fs_make_dirs(dir.s, 0755, err) || !store_lock(store, err))
        return false;
    struct usage today = {0};
    bool ok = add_day(store, path.s, &today, err);
    if (ok)
        ok = usage_merge(&today, usage) || fail_memory(err);
    if (ok)
        ok = write_day(path.s, &today, err);
    if (ok)
        drop_old_days(dir.s);
    usage_clear(&today);
    store_unlock(store);
    return ok;
}
