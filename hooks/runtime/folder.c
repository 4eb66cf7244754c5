/* SPDX-License-Identifier: 0BSD */
/* Finding the user's own folder in a store where anyone may have put anything. */
#include "save.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

enum { MAX_LISTINGS = 1024, USER_NAME_SIZE = 32 };

static int enter(int dir, const char *path)
{
    return (int)syscall(SYS_openat, dir, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

static int open_dir(int dir, const char *name)
{
    return sys_open(dir, name, O_RDONLY | O_DIRECTORY);
}

/* With exactly this mode, whatever the umask. */
static bool make_dir(int dir, const char *name, mode_t mode)
{
    if (syscall(SYS_mkdirat, dir, name, mode) != 0)
        return false;
    const int made = open_dir(dir, name);
    if (made >= 0)
        syscall(SYS_fchmod, made, mode);
    sys_close(made);
    return true;
}

/* Root, running a user's program, must not leave folders of its own in that user's home. */
static bool is_ours_to_fill(int dir, uid_t user)
{
    struct stat status;
    return sys_stat(dir, "", &status) &&
           (user != 0 || status.st_uid == 0 || status.st_mode & S_IWOTH);
}

/* The first name keeps its slash, because under qemu-user "/" alone opens the sysroot. */
static int make_store(const char *path, uid_t user)
{
    const char *const start = path;
    int dir = enter(AT_FDCWD, "/");
    while (dir >= 0 && *path) {
        char name[NAME_MAX + 2];
        size_t len = 0;
        for (; *path && (*path != '/' || path == start) && len <= NAME_MAX; path++)
            name[len++] = *path;
        name[len] = '\0';
        path += *path == '/';
        if (!len)
            continue;
        int next = enter(dir, name);
        if (next < 0 && errno == ENOENT && is_ours_to_fill(dir, user)) {
            make_dir(dir, name, 0755);
            next = enter(dir, name);
        }
        sys_close(dir);
        dir = next;
    }
    return dir;
}

static int open_runs(const char *store, bool may_create, uid_t user)
{
    int dir = enter(AT_FDCWD, store);
    if (dir < 0 && errno == ENOENT && may_create)
        dir = make_store(store, user);
    if (dir < 0)
        return -1;
    int runs = sys_open(dir, "runs", O_PATH | O_DIRECTORY);
    if (runs < 0 && errno == ENOENT && may_create && is_ours_to_fill(dir, user)) {
        make_dir(dir, "runs", user == 0 ? 01777 : 0755);
        runs = sys_open(dir, "runs", O_PATH | O_DIRECTORY);
    }
    sys_close(dir);
    return runs;
}

static int open_owned(int runs, const char *name, uid_t user)
{
    struct stat status;
    const int dir = sys_open(runs, name, O_PATH | O_DIRECTORY);
    if (dir < 0 || (sys_stat(dir, "", &status) && status.st_uid == user))
        return dir;
    sys_close(dir);
    errno = EPERM;
    return -1;
}

static int make_owned(int runs, const char *name, uid_t user)
{
    const bool made = make_dir(runs, name, 0700);
    if (!made && errno != EEXIST)
        return -1;
    const int dir = open_owned(runs, name, user);
    /* A file system that gives our folders to someone else would collect one at every run. */
    if (dir < 0 && made && errno == EPERM)
        sys_remove(runs, name, AT_REMOVEDIR);
    return dir;
}

/* Any folder of the user's whose name starts with the prefix. Others can make the list endless. */
static int find_owned(int runs, const char *prefix, size_t prefix_len, uid_t user)
{
    struct listed {
        uint64_t inode, position;
        uint16_t size;
        uint8_t type;
        char name[];
    };
    _Alignas(struct listed) char names[512];
    const int list = open_dir(runs, ".");
    int dir = -1;
    for (int i = 0; i < MAX_LISTINGS && list >= 0 && dir < 0; i++) {
        const long size = syscall(SYS_getdents64, list, names, sizeof names);
        if (size <= 0)
            break;
        for (long at = 0; at < size && dir < 0;) {
            const struct listed *entry = (const struct listed *)(names + at);
            size_t same = 0;
            while (same < prefix_len && entry->name[same] == prefix[same])
                same++;
            if (same == prefix_len)
                dir = open_owned(runs, entry->name, user);
            at += entry->size;
        }
    }
    sys_close(list);
    return dir;
}

static int open_user_folder(int runs, uid_t user)
{
    char name[USER_NAME_SIZE];
    char *end = name_add_decimal(name, user);
    int dir = open_owned(runs, name, user);
    if (dir < 0 && errno == ENOENT)
        dir = make_owned(runs, name, user);
    if (dir >= 0 || (errno != EPERM && errno != ENOTDIR && errno != ELOOP))
        return dir;
    /* The name is taken. A suffix that can be guessed could be taken as well. */
    end = name_add(end, "-");
    dir = find_owned(runs, name, (size_t)(end - name), user);
    if (dir >= 0)
        return dir;
    name_add_hex(end, sys_random());
    return make_owned(runs, name, user);
}

int folder_open(const char *store, bool may_create_store)
{
    const uid_t user = sys_user();
    const int runs = open_runs(store, may_create_store, user);
    const int dir = runs < 0 ? -1 : open_user_folder(runs, user);
    sys_close(runs);
    return dir;
}
