#include "store/runs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "runtime/table_format.h"
#include "store/table.h"
#include "store/trust.h"

/* The total bounds what a user gains by holding many locks. */
enum { SEAL_WAIT_MS = 200, TOTAL_WAIT_MS = 3000 };
enum { LEFTOVER_SECONDS = 3600, MAX_WARNINGS = 10 };

struct path run_full_path(const struct store *store, const char *path)
{
    return path_of("%s/runs/%s", store->dir.s, path);
}

static int open_folder(const struct store *store, const char *name)
{
    return open(run_full_path(store, name).s, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* A file counts only in a folder of its own owner, which rules out hard links to others' files. */
static int open_file(int folder, const char *name, prof_error *err)
{
    struct stat info, folder_info;
    const int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && errno != ELOOP && errno != ENXIO) {
        fail_errno(err, "cannot open it");
        return -1;
    }
    if (fd < 0 || fstat(fd, &info) != 0 || !S_ISREG(info.st_mode))
        fail_invalid(err, "not a regular file");
    else if (fstat(folder, &folder_info) != 0 || folder_info.st_uid != info.st_uid)
        fail_invalid(err, "it does not belong to the owner of its folder");
    else if (info.st_size > RUN_MAX_FILE_SIZE)
        fail_invalid(err, "larger than the limit of %d bytes", RUN_MAX_FILE_SIZE);
    else if (info.st_size > 1 << 20 && lseek(fd, 0, SEEK_HOLE) < info.st_size)
        fail_invalid(err, "it has holes, which cost its owner nothing and its readers much");
    else if (lseek(fd, 0, SEEK_SET) == 0 || fail_errno(err, "cannot read it"))
        return fd;
    if (fd >= 0)
        close(fd);
    errno = EINVAL;
    return -1;
}

static bool read_file(int folder, const char *name, struct buf *content, prof_error *err)
{
    const int fd = open_file(folder, name, err);
    if (fd < 0)
        return false;
    const bool ok = fs_read_fd(fd, "cannot read it", RUN_MAX_FILE_SIZE, content, err);
    close(fd);
    if (!ok)
        return false;
    errno = 0;
    return table_to_run_file(content, err);
}

struct scanner {
    const struct store *store;
    struct run_list *list;
    struct buf content;
    prof_error *err;
};

/* False when memory is short. */
static bool list_file(struct run_list *list, const char *path, const struct run_summary *summary)
{
    /* A table is made when its library is loaded, and may never be saved to. */
    if (!summary->origin.sequence && !summary->torn && !str_ends(path, ".prof")) {
        strv_add(str_ends(path, ".sealed") ? &list->leftovers : &list->empty_tables, path);
        return true;
    }
    struct stored_run *file = vec_push(&list->files);
    if (file)
        *file = (struct stored_run){.path = strdup(path),
                                    .binary_name = strdup(summary->name),
                                    .package_name = strdup(summary->package_name),
                                    .package = summary->package,
                                    .origin = summary->origin,
                                    .torn = summary->torn};
    return file && file->path && file->binary_name && file->package_name;
}

static bool scan_file(struct scanner *scanner, int folder, const char *path)
{
    struct run_list *list = scanner->list;
    struct run_summary summary;
    prof_error cause;
    buf_clear(&scanner->content);
    const bool is_read = read_file(folder, path_base(path), &scanner->content, &cause);
    const bool hidden = !is_read && errno == EACCES;
    if (is_read &&
        run_file_decode(scanner->content.data, scanner->content.len, &summary, NULL, &cause))
        return list_file(list, path, &summary) || fail_memory(scanner->err);
    list->hidden += hidden;
    if (!hidden && cause.code != PROF_ERROR_NOT_FOUND)
        strv_addf(&list->rejects, "%s: %s", run_full_path(scanner->store, path).s, cause.message);
    if (cause.code == PROF_ERROR_INVALID)
        strv_add(&list->reject_paths, path);
    return cause.code != PROF_ERROR_MEMORY || fail_memory(scanner->err);
}

static bool is_leftover(int folder, const char *name)
{
    struct stat info;
    return strstr(name, ".tmp") && fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(info.st_mode) && info.st_mtime + LEFTOVER_SECONDS < time(NULL);
}

static bool scan_folder(struct scanner *scanner, const char *name)
{
    const int fd = open_folder(scanner->store, name);
    scanner->list->hidden += fd < 0 && errno == EACCES;
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder) {
        const bool is_no_folder = fd < 0 && errno != ENOMEM && errno != EMFILE && errno != EIO;
        if (fd >= 0)
            close(fd);
        return is_no_folder || fail_errno(scanner->err, run_full_path(scanner->store, name).s);
    }
    struct stat info;
    const char *runs_from = config_settings(scanner->store->config, NULL).runs_from;
    const bool trusted = fstat(fd, &info) == 0 && user_is_trusted(runs_from, info.st_uid);
    scanner->list->ignored += !trusted;
    bool ok = true;
    for (const struct dirent *entry; ok && trusted && (entry = readdir(folder));) {
        const struct path path = path_of("%s/%s", name, entry->d_name);
        if (str_ends(path.s, ".prof") || str_ends(path.s, TABLE_SUFFIX) ||
            str_ends(path.s, ".sealed"))
            ok = scan_file(scanner, fd, path.s);
        else if (is_leftover(fd, entry->d_name))
            strv_add(&scanner->list->leftovers, path.s);
    }
    closedir(folder);
    return ok;
}

static int run_order(const void *left, const void *right)
{
    const struct stored_run *a = left, *b = right;
    if (a->package != b->package)
        return ORDER(a->package, b->package);
    if (a->origin.id != b->origin.id)
        return ORDER(a->origin.id, b->origin.id);
    if (a->origin.sequence != b->origin.sequence)
        return ORDER(b->origin.sequence, a->origin.sequence);
    return strcmp(a->path, b->path);
}

bool runs_scan(const struct store *store, struct run_list *list, prof_error *err)
{
    struct scanner scanner = {store, list, {0}, err};
    struct strv folders = {0};
    *list = (struct run_list){0};
    bool ok = fs_list(run_full_path(store, "").s, &folders, err);
    if (!ok && errno == EACCES)
        ok = ++list->hidden;
    vec_each (folder, &folders)
        ok = ok && scan_folder(&scanner, *folder);
    if (ok)
        vec_sort(&list->files, run_order);
    for (size_t i = 1; i < list->files.len; i++)
        list->files.at[i].repeated = list->files.at[i].package == list->files.at[i - 1].package &&
                                     list->files.at[i].origin.id == list->files.at[i - 1].origin.id;
    strv_sort_unique(&list->rejects);
    strv_free(&folders);
    buf_free(&scanner.content);
    return ok && (!(list->rejects.failed || list->leftovers.failed) || fail_memory(err));
}

bool runs_open(struct store *store, struct run_list *list, prof_error *err)
{
    if (!store_lock(store, err))
        return false;
    if (runs_scan(store, list, err))
        return true;
    runs_close(store, list);
    return false;
}

void runs_close(struct store *store, struct run_list *list)
{
    runs_clear(list);
    store_unlock(store);
}

void runs_warn(const struct store *store, const struct run_list *list)
{
    for (size_t i = 0; i < list->rejects.len && i < MAX_WARNINGS; i++)
        warn_to(store->warner, "skipping %s", list->rejects.at[i]);
    if (list->rejects.len > MAX_WARNINGS)
        warn_to(store->warner, "skipping %zu more files; 'profctl verify' names them",
                list->rejects.len - MAX_WARNINGS);
    if (list->hidden)
        warn_to(store->warner, "%s has runs of other users, which you may not read", store->dir.s);
}

struct run_span runs_of_package(const struct run_list *list, const char *name)
{
    const uint64_t package = hash_str(name);
    struct run_span span = {0};
    vec_each (file, &list->files)
        if (file->package == package && span.len++ == 0)
            span.at = file;
    return span;
}

void runs_clear(struct run_list *list)
{
    vec_each (file, &list->files) {
        free(file->path);
        free(file->binary_name);
        free(file->package_name);
    }
    vec_free(&list->files);
    strv_free(&list->rejects);
    strv_free(&list->reject_paths);
    strv_free(&list->leftovers);
    strv_free(&list->empty_tables);
}

/* Gives the folder's descriptor, or -1. */
static int open_folder_of(const struct store *store, const char *path, prof_error *err)
{
    const int folder = open_folder(store, path_dir(path).s);
    if (folder < 0)
        fail_errno(err, "cannot open its folder");
    return folder;
}

static bool close_folder(const struct store *store, const char *path, int folder, bool ok,
                         prof_error *err)
{
    if (folder >= 0)
        close(folder);
    return ok || fail_in(err, run_full_path(store, path).s);
}

bool run_read(const struct store *store, const char *path, struct buf *content, prof_error *err)
{
    const int folder = open_folder_of(store, path, err);
    const bool ok = folder >= 0 && read_file(folder, path_base(path), content, err);
    return close_folder(store, path, folder, ok, err);
}

static bool is_still_named(int folder, const char *name, int fd)
{
    struct stat named, opened;
    return fstatat(folder, name, &named, AT_SYMLINK_NOFOLLOW) == 0 && fstat(fd, &opened) == 0 &&
           named.st_ino == opened.st_ino;
}

/* Writers check the name once they have their lock, so none appends after the rename. */
static bool rename_locked(struct store *store, int folder, const char *name, const char *sealed,
                          prof_error *err)
{
    for (unsigned waited = 0;; waited++, store->waited_ms++) {
        const int fd = open_file(folder, name, err);
        if (fd < 0)
            return false;
        const bool locked = flock(fd, LOCK_EX | LOCK_NB) == 0 && is_still_named(folder, name, fd);
        const bool renamed = locked && (renameat(folder, name, folder, sealed) == 0 ||
                                        fail_errno(err, "cannot rename it"));
        close(fd);
        if (locked)
            return renamed;
        if (waited == SEAL_WAIT_MS || store->waited_ms >= TOTAL_WAIT_MS)
            return fail(err, "another process keeps it locked");
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

/* Whether someone holds a lock on the file, or that cannot be told. */
static bool is_locked(int folder, const char *name)
{
    const int fd = open_file(folder, name, NULL);
    if (fd < 0)
        return true;
    const bool locked = flock(fd, LOCK_EX | LOCK_NB) != 0;
    close(fd);
    return locked;
}

/*
 * A table's writers hold their lock through a mapping alone. On overlayfs such a lock is lost, and
 * there nothing shows that they are gone. So ours is held in the same way, and must prove to last.
 */
static bool rename_table(int folder, struct stored_run *file, const char *sealed, prof_error *err)
{
    const char *name = path_base(file->path);
    const int fd = open_file(folder, name, err);
    if (fd < 0)
        return false;
    const bool locked = flock(fd, LOCK_EX | LOCK_NB) == 0 && is_still_named(folder, name, fd);
    void *holder = locked ? mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    close(fd);
    file->in_use = holder == MAP_FAILED || !is_locked(folder, name);
    bool ok = true;
    if (file->in_use)
        ok = fail(err, "a running program may still add to it");
    else if (renameat(folder, name, folder, sealed) != 0)
        ok = fail_errno(err, "cannot rename it");
    if (holder != MAP_FAILED)
        munmap(holder, 1);
    return ok;
}

bool run_seal(struct store *store, struct stored_run *file, prof_error *err)
{
    if (str_ends(file->path, ".sealed"))
        return true;
    char *sealed;
    if (asprintf(&sealed, "%s/%016" PRIx64 ".sealed", path_dir(file->path).s, hash_random()) < 0)
        return fail_memory(err);
    const int folder = open_folder_of(store, file->path, err);
    bool ok = folder >= 0;
    if (ok && str_ends(file->path, TABLE_SUFFIX))
        ok = rename_table(folder, file, path_base(sealed), err);
    else if (ok)
        ok = rename_locked(store, folder, path_base(file->path), path_base(sealed), err);
    if (ok)
        fsync(folder);
    close_folder(store, file->path, folder, ok, err);
    free(ok ? file->path : sealed);
    if (ok)
        file->path = sealed;
    return ok;
}

bool run_remove(const struct store *store, const char *path, prof_error *err)
{
    const int folder = open_folder_of(store, path, err);
    const bool ok = folder >= 0 && (unlinkat(folder, path_base(path), 0) == 0 || errno == ENOENT ||
                                    fail_errno(err, "cannot remove it"));
    if (ok)
        fsync(folder);
    return close_folder(store, path, folder, ok, err);
}
