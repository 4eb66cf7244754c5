#include "training/swap.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fs.h"
#include "object/carried.h"
#include "object/note.h"
#include "twin/switches.h"

enum { EXCHANGE = 2 /* RENAME_EXCHANGE, which older C libraries lack */, XATTR_BYTES = 1 << 16 };

enum twin_role twin_role_of(const char *path, uint64_t id)
{
    struct mapping file;
    struct binary_note note;
    struct carried_twin twin;
    enum twin_role role = ROLE_NONE;
    if (fs_map(path, &file, NULL) && note_parse(file.data, file.len, &note, NULL) && note.id == id)
        role = twin_find(file.data, file.len, &twin) ? ROLE_CARRIER : ROLE_TWIN;
    fs_unmap(&file);
    return role;
}

/* Gives the twin the run path that its carrier has now, as chrpath would. */
static bool adopt_run_path(struct twin_elf carrier, struct buf *twin)
{
    const struct twin_elf copy = {(const uint8_t *)twin->data, twin->len};
    const Elf64_Dyn *wanted = twin_run_path(carrier);
    Elf64_Dyn *entry = (Elf64_Dyn *)twin_run_path(copy);
    if (!wanted) {
        for (; entry; entry = (Elf64_Dyn *)twin_run_path(copy))
            entry->d_tag = TWIN_IGNORED_TAG;
        return true;
    }
    const char *text = twin_string(carrier, wanted->d_un.d_val);
    char *room = entry ? (char *)twin_string(copy, entry->d_un.d_val) : NULL;
    if (!room || strlen(text) > strlen(room))
        return false;
    if (*room)
        memcpy(room, text, strlen(text) + 1);
    entry->d_tag = wanted->d_tag;
    return true;
}

static uint32_t own_glibc_minor(void)
{
    char version[64] = "";
    confstr(_CS_GNU_LIBC_VERSION, version, sizeof version);
    const char *number = str_after(version, "glibc ");
    return number ? twin_glibc_minor(number) : 0;
}

/* Gives the obstacle, or else NULL and the twin's file in `content`. */
static const char *extract(const struct mapping *file, struct buf *content)
{
    const struct twin_elf carrier = {file->data, file->len};
    struct carried_twin twin;
    if (!twin_find(file->data, file->len, &twin) || !twin_is_intact(carrier, &twin))
        return "it has been changed since it was linked";
    if (twin.seal.glibc_minor > own_glibc_minor())
        return "its twin needs a newer glibc";
    buf_add(content, twin.image.data, twin.image.size);
    if (content->failed)
        return "out of memory";
    return adopt_run_path(carrier, content) ? NULL : "its run path has grown since it was linked";
}

static const char *examine(const char *path, struct stat *info, struct buf *twin)
{
    struct mapping file;
    if (lstat(path, info) != 0 || !S_ISREG(info->st_mode))
        return "it is not a regular file";
    if (info->st_nlink != 1)
        return "it has hard links, by which a process could load both copies";
    if (info->st_uid != geteuid())
        return "it belongs to another user";
    if (access(path_dir(path).s, W_OK) != 0)
        return "its folder cannot be written to";
    if (!fs_map(path, &file, NULL))
        return "it cannot be read";
    const char *obstacle = extract(&file, twin);
    fs_unmap(&file);
    return obstacle;
}

const char *swap_obstacle(const char *path)
{
    struct stat info;
    struct buf twin = {0};
    const char *obstacle = examine(path, &info, &twin);
    buf_free(&twin);
    return obstacle;
}

/* They hold access lists and security labels. */
static bool copy_attributes(const char *path, int fd)
{
    static char names[XATTR_BYTES], value[XATTR_BYTES];
    const ssize_t size = llistxattr(path, names, sizeof names);
    for (const char *name = names; name < names + (size > 0 ? size : 0); name += strlen(name) + 1) {
        const ssize_t len = lgetxattr(path, name, value, sizeof value);
        if (len < 0 || fsetxattr(fd, name, value, (size_t)len, 0) != 0)
            return false;
    }
    return size >= 0 || errno == ENOTSUP;
}

static bool fill(int fd, const struct buf *twin, const char *model, const struct stat *info)
{
    const struct timespec times[] = {info->st_atim, info->st_mtim};
    if (!fs_write_all(fd, twin->data, twin->len) || fchown(fd, (uid_t)-1, info->st_gid) != 0)
        return false;
    if (fchmod(fd, info->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO)) != 0 ||
        !copy_attributes(model, fd))
        return false;
    return futimens(fd, times) == 0 && fsync(fd) == 0;
}

/* The file gets its name only when it is whole, so whatever has that name can be recognised. */
static bool write_aside(const char *path, const struct buf *twin, const struct stat *info,
                        prof_error *err)
{
    const struct path aside = twin_aside_path(path);
    const int fd = open(path_dir(path).s, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_errno(err, aside.s);
    bool ok = fill(fd, twin, path, info);
    if (ok)
        ok = linkat(AT_FDCWD, path_of("/proc/self/fd/%d", fd).s, AT_FDCWD, aside.s,
                    AT_SYMLINK_FOLLOW) == 0;
    if (!ok)
        fail_errno(err, aside.s);
    close(fd);
    return ok;
}

/* An upgrade may have come in just before: then what was taken out goes straight back. */
static bool exchange(const char *path, uint64_t id, enum twin_role expected, prof_error *err)
{
    const struct path aside = twin_aside_path(path);
    if (syscall(SYS_renameat2, AT_FDCWD, path, AT_FDCWD, aside.s, EXCHANGE) != 0)
        return fail_errno(err, path);
    return twin_role_of(aside.s, id) == expected ||
           syscall(SYS_renameat2, AT_FDCWD, path, AT_FDCWD, aside.s, EXCHANGE) == 0 ||
           fail_errno(err, path);
}

bool swap_in(const char *path, uint64_t id, prof_error *err)
{
    struct stat info;
    struct buf twin = {0};
    const char *obstacle = examine(path, &info, &twin);
    const bool written =
        obstacle ? fail(err, "%s: %s", path, obstacle) : write_aside(path, &twin, &info, err);
    buf_free(&twin);
    return written && exchange(path, id, ROLE_CARRIER, err);
}

/* The kernel grants a write lease only on a file that nobody else has open or mapped. */
static bool is_in_use(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    fcntl(fd, F_SETSIG, SIGURG); /* by default, a newcomer's open would kill us with SIGIO */
    const bool used = fcntl(fd, F_SETLEASE, F_WRLCK) != 0 && errno == EAGAIN;
    close(fd);
    return used;
}

bool swap_out(const char *path, uint64_t id, bool *still_used, prof_error *err)
{
    const struct path aside = twin_aside_path(path);
    if (twin_role_of(path, id) == ROLE_TWIN) {
        if (twin_role_of(aside.s, id) != ROLE_CARRIER)
            return fail(err,
                        "%s is still its instrumented twin, since %s is gone; install it again",
                        path, aside.s);
        if (!exchange(path, id, ROLE_TWIN, err))
            return false;
    }
    const enum twin_role left = twin_role_of(aside.s, id);
    *still_used = left == ROLE_TWIN && is_in_use(aside.s);
    return left == ROLE_NONE || unlink(aside.s) == 0 || fail_errno(err, aside.s);
}
