#include "store/store.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/vec.h"

enum { MAX_NAME_BYTES = 200 };

/* fakeroot answers for the C library, so the kernel is asked directly. */
static bool is_writable(const char *path)
{
    return syscall(SYS_faccessat, AT_FDCWD, path, W_OK) == 0;
}

bool store_is_manageable(const char *dir)
{
    struct path nearest = path_of("%s/packages", dir);
    while (!fs_exists(nearest.s) && strlen(nearest.s) > 1)
        nearest = path_dir(nearest.s);
    return is_writable(nearest.s);
}

bool store_open(struct store *store, const char *dir, const struct warner *warner, prof_error *err)
{
    *store = (struct store){.config = config_load(err), .warner = warner, .lock = -1};
    if (!store->config)
        return false;
    if (!dir || !*dir)
        dir = getenv("PROFCTL_STORE");
    const struct path personal = path_in_home("XDG_CACHE_HOME", ".cache", "profile");
    if (!dir || !*dir) {
        dir = config_settings(store->config, NULL).store;
        if (!store_is_manageable(dir) && *personal.s)
            dir = personal.s;
    }
    store->dir = path_real(dir);
    return true;
}

void store_close(struct store *store)
{
    if (store->lock >= 0)
        close(store->lock);
    config_free(store->config);
    store->config = NULL;
    store->lock = -1;
}

bool store_create(const struct store *store, prof_error *err)
{
    const bool shared = syscall(SYS_geteuid) == 0;
    if (!fs_make_dirs(path_of("%s/packages", store->dir.s).s, 0755, err))
        return false;
    return fs_make_dirs(path_of("%s/runs", store->dir.s).s, shared ? 01777 : 0700, err);
}

bool store_become_owner(const struct store *store, prof_error *err)
{
    struct stat info;
    if (syscall(SYS_geteuid) != 0 || stat(path_of("%s/packages", store->dir.s).s, &info) != 0 ||
        info.st_uid == 0)
        return true;
    const struct passwd *account = getpwuid(info.st_uid);
    const gid_t group = account ? account->pw_gid : info.st_gid;
    int failed = account ? initgroups(account->pw_name, group) : setgroups(0, NULL);
    failed |= setgid(group);
    failed |= setuid(info.st_uid);
    return !failed || fail(err, "%s: cannot become its owner: %s", store->dir.s, strerror(errno));
}

bool store_or_scratch(struct store *store, struct path *scratch, prof_error *err)
{
    *scratch = (struct path){""};
    if (store_create(store, NULL) && store_is_manageable(store->dir.s))
        return true;
    if (!fs_make_temp_dir(NULL, scratch, err))
        return false;
    store->dir = path_real(scratch->s);
    return true;
}

void store_remove_if_empty(const struct store *store)
{
    struct strv files = {0};
    if (fs_list_files(store->dir.s, &files, NULL) && !files.len) {
        rmdir(path_of("%s/runs", store->dir.s).s);
        rmdir(path_of("%s/packages", store->dir.s).s);
        rmdir(store->dir.s);
    }
    strv_free(&files);
}

bool store_lock(struct store *store, prof_error *err)
{
    if (store->lock_depth++)
        return true;
    const struct path path = path_of("%s/packages/.lock", store->dir.s);
    store->lock = open(path.s, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock < 0 ? errno == EACCES || errno == ENOENT || errno == EROFS
                        : flock(store->lock, LOCK_EX) == 0)
        return true;
    fail_errno(err, path.s);
    store_unlock(store);
    return false;
}

void store_unlock(struct store *store)
{
    if (--store->lock_depth == 0 && store->lock >= 0) {
        close(store->lock);
        store->lock = -1;
    }
}

int store_claim_package(const struct store *store, const char *name, prof_error *err)
{
    const struct path path = path_of("%s/packages/.claims", store->dir.s);
    const struct flock byte = {
        .l_type = F_WRLCK, .l_start = (off_t)(hash_str(name) >> 2), .l_len = 1};
    const int fd = open(path.s, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        fail_errno(err, path.s);
    } else if (fcntl(fd, F_OFD_SETLK, &byte) != 0) {
        fail(err, "another build of '%s' is running; name a different package with -p", name);
        close(fd);
        return -1;
    }
    return fd;
}

/* The name, with %XX for the bytes that a file name cannot or should not have. */
static struct path folder_name(const char *name)
{
    struct path folder;
    size_t len = 0;
    for (const char *at = name; *at && len + 3 < PATH_MAX; at++) {
        if (*at == '/' || *at == '%' || iscntrl((unsigned char)*at) || (*at == '.' && at == name))
            len += (size_t)sprintf(folder.s + len, "%%%02X", (unsigned char)*at);
        else
            folder.s[len++] = *at;
    }
    folder.s[len] = '\0';
    return folder;
}

static void unescape_name(char *folder)
{
    char *to = folder;
    for (const char *at = folder; *at; at++) {
        uint64_t byte;
        const bool escaped =
            *at == '%' && at[1] && at[2] && str_to_u64((char[]){at[1], at[2], 0}, 16, &byte);
        *to++ = (char)(escaped ? (char)byte : *at);
        at += escaped ? 2 : 0;
    }
    *to = '\0';
}

bool package_name_check(const char *name, prof_error *err)
{
    if (!*name)
        return fail_invalid(err, "a package's name cannot be empty; give one with -p");
    return strlen(folder_name(name).s) <= MAX_NAME_BYTES ||
           fail_invalid(err, "%.60s...: a package's name is limited to %d bytes", name,
                        MAX_NAME_BYTES);
}

struct path store_package_dir(const struct store *store, const char *name)
{
    return path_of("%s/packages/%s", store->dir.s, folder_name(name).s);
}

struct path store_traces_dir(const struct store *store, const char *name)
{
    return path_of("%s/traces", store_package_dir(store, name).s);
}

bool store_packages(const struct store *store, struct strv *names, prof_error *err)
{
    struct strv folders = {0};
    const bool ok = fs_list(path_of("%s/packages", store->dir.s).s, &folders, err);
    vec_each (folder, &folders) {
        if (**folder != '.') {
            unescape_name(*folder);
            strv_add(names, *folder);
        }
    }
    strv_sort_unique(names);
    strv_free(&folders);
    return ok && (!names->failed || fail_memory(err));
}
