#include "tree/aside.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "tree/outputs.h"

struct aside aside_of(const char *package_dir, const char *root)
{
    return (struct aside){path_of("%s", root),
                          path_of("%s/aside/%016" PRIx64, package_dir, hash_str(root))};
}

struct path aside_path(const struct aside *aside, const char *path)
{
    return path_of("%s/%s", aside->dir.s, path_below(path, aside->root.s));
}

bool copy_with_time(const char *from, const char *to, prof_error *err)
{
    struct mapping file;
    if (!fs_map(from, &file, err))
        return false;
    const bool ok = replace_like(to, &(struct buf){(char *)file.data, .len = file.len}, from, err);
    fs_unmap(&file);
    return ok;
}

static bool copy_link(const char *from, const char *to, const struct stat *info, prof_error *err)
{
    struct path target = {""};
    if (readlink(from, target.s, PATH_MAX) < 0 || symlink(target.s, to) != 0)
        return fail_errno(err, to);
    utimensat(AT_FDCWD, to, (struct timespec[]){info->st_atim, info->st_mtim}, AT_SYMLINK_NOFOLLOW);
    return true;
}

static bool move(const char *from, const char *to, prof_error *err)
{
    struct stat info;
    if (rename(from, to) == 0)
        return true;
    if (errno != EXDEV || lstat(from, &info) != 0)
        return fail_errno(err, from);
    if (!(S_ISLNK(info.st_mode) ? copy_link(from, to, &info, err) : copy_with_time(from, to, err)))
        return false;
    return unlink(from) == 0 || fail_errno(err, from);
}

bool aside_take(const struct aside *aside, const char *path, prof_error *err)
{
    const struct path kept = aside_path(aside, path);
    unlink(kept.s);
    if (!fs_make_dirs(path_dir(kept.s).s, 0700, err))
        return false;
    return move(path, kept.s, err);
}

void aside_drop(const struct aside *aside, const char *path)
{
    struct path kept = aside_path(aside, path);
    unlink(kept.s);
    const struct path top = path_dir(path_dir(aside->dir.s).s);
    do
        kept = path_dir(kept.s);
    while (path_below(kept.s, top.s) && rmdir(kept.s) == 0);
}

bool aside_put_back(const struct aside *aside, const char *path, prof_error *err)
{
    const struct path kept = aside_path(aside, path);
    const bool has_place = !file_time_us(path) && fs_is_dir(path_dir(path).s);
    if (has_place && file_time_us(kept.s) && !move(kept.s, path, err))
        return false;
    aside_drop(aside, path);
    return true;
}

void aside_list(const struct aside *aside, struct strv *paths)
{
    struct strv kept = {0};
    list_files_and_links(aside->dir.s, "", &kept);
    vec_each (path, &kept)
        strv_addf(paths, "%s/%s", str_eq(aside->root.s, "/") ? "" : aside->root.s,
                  path_below(*path, aside->dir.s));
    paths->failed |= kept.failed;
    strv_sort_unique(paths);
    strv_free(&kept);
}
