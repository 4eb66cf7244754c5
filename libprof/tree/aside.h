/* A folder in the store that holds files of one tree, under their own names, while a build runs. */
#ifndef TREE_ASIDE_H
#define TREE_ASIDE_H

#include "base/path.h"
#include "base/strv.h"

/* Every `path` here is a file's or a symbolic link's place in the tree. Moves keep mode and time.
 * Putting back or dropping what is not set aside does nothing.
 */
struct aside {
    struct path root, dir;
};

struct aside aside_of(const char *package_dir, const char *root);
/* Where the file is while it is set aside. */
struct path aside_path(const struct aside *aside, const char *path);
/* On failure the file stays in the tree. */
bool aside_take(const struct aside *aside, const char *path, prof_error *err);
/* Never overwrites, and creates no folder: if the place is taken or gone, the file is dropped. */
bool aside_put_back(const struct aside *aside, const char *path, prof_error *err);
void aside_drop(const struct aside *aside, const char *path);
/* Adds what is set aside, by this command or an earlier one, sorted. */
void aside_list(const struct aside *aside, struct strv *paths);

/* Replaces `to` in one step. It gets the mode and the time too, so that make sees no change. */
bool copy_with_time(const char *from, const char *to, prof_error *err);

#endif
