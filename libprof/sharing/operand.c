#include "sharing/operand.h"

#include <string.h>

#include "base/fs.h"
#include "object/note.h"
#include "package/collect.h"
#include "profile/file.h"
#include "profile/merge.h"
#include "runtime/format.h"

static bool load_run_file(struct store *store, const struct buf *content, struct profile *profile,
                          prof_error *err)
{
    struct run_summary summary;
    struct package package = {0};
    if (!run_file_decode(content->data, content->len, &summary, NULL, err))
        return false;
    bool ok = package_load(store, summary.package_name, &package, err);
    if (ok)
        ok = collect_run_data(&package, content->data, content->len, profile, err);
    package_clear(&package);
    return ok;
}

static bool add_bundled_runs(const struct store *store, const char *path,
                             const struct bundle *bundle, struct profile *profile, prof_error *err)
{
    struct package package;
    bool ok = package_load(store, bundle->package, &package, err);
    vec_each (run, &bundle->runs) {
        struct profile part = {0};
        prof_error cause;
        if (ok && collect_bundled_run(&package, run, &part, &cause))
            ok = profile_merge(profile, &part) || fail_memory(err);
        else if (ok)
            warn_to(store->warner, "%s: skipping %s", path, cause.message);
        profile_clear(&part);
    }
    package_clear(&package);
    return ok;
}

static bool load_bundle(const struct store *store, const char *path, const struct buf *content,
                        struct profile *profile, prof_error *err)
{
    struct bundle bundle = {0};
    bool ok = bundle_decode(buf_str(content), content->len, &bundle, err);
    if (ok)
        ok = bundle_get_profile(&bundle, profile, err);
    if (ok && bundle.runs.len)
        ok = add_bundled_runs(store, path, &bundle, profile, err);
    if (ok && !profile_total(profile))
        ok = fail_as(err, PROF_ERROR_NO_PROFILE, "it has no counts that can be used here");
    bundle_clear(&bundle);
    return ok || fail_in(err, path);
}

bool operand_load_bundle(const struct store *store, const char *path, struct profile *profile,
                         prof_error *err)
{
    struct buf content = {0};
    bool ok = fs_read(path, BUNDLE_MAX_BYTES, &content, err);
    if (ok)
        ok = load_bundle(store, path, &content, profile, err);
    buf_free(&content);
    return ok;
}

static bool load_file(struct store *store, const char *path, struct operand *operand,
                      prof_error *err)
{
    struct buf content = {0};
    struct binary_note note;
    if (note_read(path, &note, NULL))
        return collect_named(store, note.package_name, &operand->package, &operand->profile, err);
    bool ok = fs_read(path, PROFILE_MAX_BYTES, &content, err);
    if (ok && str_starts(buf_str(&content), RUN_MAGIC))
        ok = load_run_file(store, &content, &operand->profile, err) || fail_in(err, path);
    else if (ok && !profile_has_magic(content.data, content.len))
        ok = load_bundle(store, path, &content, &operand->profile, err);
    else if (ok)
        ok =
            profile_decode(content.data, content.len, &operand->profile, err) || fail_in(err, path);
    buf_free(&content);
    return ok;
}

bool operand_is_file(const struct store *store, const char *name)
{
    const bool is_package = fs_exists(path_of("%s/record", store_package_dir(store, name).s).s);
    return !is_package && fs_exists(name) && !fs_is_dir(name);
}

bool operand_load(struct store *store, const char *name, struct operand *operand, prof_error *err)
{
    *operand = (struct operand){0};
    if (operand_is_file(store, name))
        return load_file(store, name, operand, err);
    return collect_named(store, name, &operand->package, &operand->profile, err);
}

void operand_clear(struct operand *operand)
{
    profile_clear(&operand->profile);
    package_clear(&operand->package);
}
