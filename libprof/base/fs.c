#include "base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/vec.h"

bool fs_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool fs_is_dir(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool fs_read_fd(int fd, const char *name, size_t limit, struct buf *out, prof_error *err)
{
    struct stat info;
    const bool sized = fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0;
    const size_t start = out->len;
    size_t step = sized ? (size_t)info.st_size + 1 : 65536;
    while (!(sized && (uint64_t)info.st_size > limit) && out->len - start <= limit) {
        char *room = buf_reserve(out, step);
        if (!room)
            return fail_as(err, PROF_ERROR_MEMORY, "%s: out of memory", name);
        const ssize_t got = read(fd, room, step);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return fail_errno(err, name);
        if (got > 0) {
            buf_advance(out, (size_t)got);
            step = sized && (size_t)got < step ? step - (size_t)got : 65536;
        }
    }
    return fail_invalid(err, "%s: larger than the limit of %zu bytes", name, limit);
}

bool fs_read(const char *path, size_t limit, struct buf *out, prof_error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, path);
    const bool ok = fs_read_fd(fd, path, limit, out, err);
    close(fd);
    return ok;
}

bool fs_map(const char *path, struct mapping *out, prof_error *err)
{
    *out = (struct mapping){0};
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return fail_errno(err, path);
    struct stat info;
    bool ok = fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
    if (!ok) {
        fail_invalid(err, "%s: not a regular file", path);
    } else if (info.st_size > 0) {
        const void *data = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        ok = data != MAP_FAILED || fail_errno(err, path);
        if (ok)
            *out = (struct mapping){data, (size_t)info.st_size};
    }
    close(fd);
    return ok;
}

void fs_unmap(struct mapping *mapping)
{
    if (mapping->data)
        munmap((void *)mapping->data, mapping->len);
    *mapping = (struct mapping){0};
}

bool fs_write_all(int fd, const void *data, size_t len)
{
    for (const char *at = data; len;) {
        const ssize_t put = write(fd, at, len);
        if (put < 0 && errno != EINTR)
            return false;
        if (put > 0) {
            at += put;
            len -= (size_t)put;
        }
    }
    return true;
}

static void sync_dir_of(const char *path)
{
    const int fd = open(path_dir(path).s, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

bool fs_write(const char *path, const struct buf *content, unsigned flags, prof_error *err)
{
    if (content->failed)
        return fail_as(err, PROF_ERROR_MEMORY, "%s: out of memory", path);
    /* Renaming over /dev/stdout or a pipe would replace it. */
    struct stat info;
    if (str_starts(path, "/dev/std") || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
        return fs_append(path, content, err);

    const struct path temp = path_of("%s.tmp-%016" PRIx64, path, hash_random());
    const mode_t mode = (flags & FS_EXECUTABLE ? 0755 : 0644) & (flags & FS_PRIVATE ? 0700 : 0777);
    const int fd = open(temp.s, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return fail_errno(err, path);
    bool ok = fs_write_all(fd, content->data, content->len);
    ok = ok && (!(flags & FS_DURABLE) || fsync(fd) == 0);
    ok = close(fd) == 0 && ok && rename(temp.s, path) == 0;
    if (!ok) {
        fail_errno(err, path);
        unlink(temp.s);
    } else if (flags & FS_DURABLE) {
        sync_dir_of(path);
    }
    return ok;
}

bool fs_append(const char *path, const struct buf *content, prof_error *err)
{
    if (content->failed)
        return fail_as(err, PROF_ERROR_MEMORY, "%s: out of memory", path);
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (fd < 0)
        return fail_errno(err, path);
    const bool ok = fs_write_all(fd, content->data, content->len) || fail_errno(err, path);
    close(fd);
    return ok;
}

bool fs_make_dirs(const char *path, mode_t mode, prof_error *err)
{
    if (fs_is_dir(path))
        return true;
    if (errno == ENOENT && *path && !fs_make_dirs(path_dir(path).s, mode, err))
        return false;
    if (mkdir(path, mode) == 0)
        return chmod(path, mode) == 0 || fail_errno(err, path);
    return (errno == EEXIST && fs_is_dir(path)) || fail_errno(err, path);
}

bool fs_make_temp_dir(const char *parent, struct path *out, prof_error *err)
{
    if (!parent)
        parent = getenv("TMPDIR");
    if (!parent || !fs_is_dir(parent))
        parent = "/tmp";
    *out = path_of("%s/profctl-XXXXXX", path_real(parent).s);
    return mkdtemp(out->s) || fail_errno(err, parent);
}

static bool remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    const int cause = errno;
    const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *dir = fd < 0 ? NULL : fdopendir(fd);
    if (!dir) {
        if (fd >= 0)
            close(fd);
        errno = cause;
        return false;
    }
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(dir));)
        if (!str_eq(entry->d_name, ".") && !str_eq(entry->d_name, ".."))
            ok = remove_at(fd, entry->d_name);
    closedir(dir);
    return ok && unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool fs_remove_tree(const char *path, prof_error *err)
{
    return remove_at(AT_FDCWD, path) || fail_errno(err, path);
}

bool fs_list(const char *dir, struct strv *names, prof_error *err)
{
    DIR *stream = opendir(dir);
    if (!stream)
        return errno == ENOENT || fail_errno(err, dir);
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!str_eq(entry->d_name, ".") && !str_eq(entry->d_name, ".."))
            strv_add(names, entry->d_name);
    closedir(stream);
    strv_sort_unique(names);
    return !names->failed || fail_memory(err);
}

bool fs_list_files(const char *path, struct strv *paths, prof_error *err)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return fail_errno(err, path);
    if (S_ISREG(info.st_mode))
        strv_add(paths, path);
    struct strv names = {0};
    bool ok = !S_ISDIR(info.st_mode) || fs_list(path, &names, err);
    vec_each (name, &names) {
        const struct path child = path_of("%s%s%s", path, str_ends(path, "/") ? "" : "/", *name);
        if (ok && lstat(child.s, &info) == 0 && !S_ISLNK(info.st_mode))
            ok = fs_list_files(child.s, paths, err);
    }
    strv_free(&names);
    return ok && (!paths->failed || fail_memory(err));
}
