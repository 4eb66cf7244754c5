/* Files and folders. Errors name the path. */
#ifndef BASE_FS_H
#define BASE_FS_H

#include <sys/types.h>

#include "base/buf.h"
#include "base/path.h"
#include "base/strv.h"

bool fs_exists(const char *path);
bool fs_is_dir(const char *path);

/* Appends a file's bytes to `out`; a file of more than `limit` bytes is refused. */
bool fs_read(const char *path, size_t limit, struct buf *out, prof_error *err);
bool fs_read_fd(int fd, const char *name, size_t limit, struct buf *out, prof_error *err);

/* A regular file, mapped read-only. */
struct mapping {
    const uint8_t *data;
    size_t len;
};
bool fs_map(const char *path, struct mapping *out, prof_error *err);
void fs_unmap(struct mapping *mapping);

/* Sets errno on failure. */
bool fs_write_all(int fd, const void *data, size_t len);

enum fs_write_flags {
    FS_DURABLE = 1, /* on disk before the call returns */
    FS_EXECUTABLE = 2,
    FS_PRIVATE = 4, /* for the owner alone */
};
/* Replaces the file in one step, through a temporary named PATH.tmp-HEX. Refuses a failed buf. */
bool fs_write(const char *path, const struct buf *content, unsigned flags, prof_error *err);
/* Appends with one write, so that parallel writers do not interleave. */
bool fs_append(const char *path, const struct buf *content, prof_error *err);

/* Creates the folder and its parents; new ones get exactly `mode`, whatever the umask. */
bool fs_make_dirs(const char *path, mode_t mode, prof_error *err);
/* A new private folder in `parent`, or in TMPDIR if that is NULL. */
bool fs_make_temp_dir(const char *parent, struct path *out, prof_error *err);
/* Follows no link. A path that is already gone is no error. */
bool fs_remove_tree(const char *path, prof_error *err);
/* Adds the sorted names in a folder to an empty list. A missing folder is an empty one. */
bool fs_list(const char *dir, struct strv *names, prof_error *err);
/* Adds the path of each regular file at or below `path`, sorted; follows no link below it. */
bool fs_list_files(const char *path, struct strv *paths, prof_error *err);

#endif
