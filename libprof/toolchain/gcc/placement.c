#include "toolchain/gcc/placement.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/gcc/gcda_write.h"

struct lent_files {
    int locks; /* one byte of this file is locked for each name */
    struct strv paths;
};

static struct path aside(const char *path)
{
    return path_of("%s.profctl-aside", path);
}

static bool is_ours(const char *path)
{
    struct mapping file;
    if (!fs_map(path, &file, NULL))
        return false;
    struct cursor in = cursor_over(file.data, file.len);
    cursor_u64(&in); /* the magic number and the version */
    const bool ours = cursor_u32(&in) == GCDA_OUR_STAMP;
    fs_unmap(&file);
    return ours;
}

bool placement_put(struct job *job, const char *path, const struct buf *content, prof_error *err)
{
    struct lent_files *lent = job->state;
    if (!lent) {
        lent = job->state = calloc(1, sizeof *lent);
        if (!lent)
            return fail_memory(err);
        lent->locks =
            open(path_of("%s/gcda.lock", job->session_dir).s, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    }
    const struct flock byte = {
        .l_type = F_WRLCK, .l_start = (off_t)(hash_str(path_absolute(path).s) >> 2), .l_len = 1};
    if (fcntl(lent->locks, F_SETLKW, &byte) != 0)
        return fail_errno(err, path);
    strv_add(&lent->paths, path);
    if (lent->paths.failed)
        return fail_memory(err);
    if (fs_exists(path) && !is_ours(path) && rename(path, aside(path).s) != 0)
        return fail_errno(err, path);
    if (!fs_write(path, content, FS_PRIVATE, err))
        return false;
    utimensat(AT_FDCWD, path, (const struct timespec[]){{0}, {.tv_nsec = UTIME_OMIT}}, 0);
    return true;
}

static bool has_been_read(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && info.st_atime != 0;
}

bool placement_check_read(const struct job *job, prof_error *err)
{
    const struct lent_files *lent = job->state;
    for (size_t i = 0; lent && i < lent->paths.len; i++) {
        const char *path = lent->paths.at[i];
        /* If reading it now leaves no trace either, the file system keeps no access times. */
        if (!has_been_read(path) && is_ours(path) && has_been_read(path))
            return fail(err, "the compiler did not read the profile in %s", path);
    }
    return true;
}

void placement_undo(struct job *job)
{
    struct lent_files *lent = job->state;
    job->state = NULL;
    if (!lent)
        return;
    vec_each (path, &lent->paths) {
        if (is_ours(*path))
            unlink(*path);
        if (!fs_exists(*path))
            rename(aside(*path).s, *path);
    }
    close(lent->locks);
    strv_free(&lent->paths);
    free(lent);
}
