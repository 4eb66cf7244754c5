/* Which package a tree is. Folders of different projects may share a name, such as "build". */
#ifndef TREE_NAME_H
#define TREE_NAME_H

#include "store/store.h"

/*
 * The package that was built in `root` (NULL: the current folder); else the one of the folder's
 * name of which this is a moved, copied or newer tree; else a name that is not taken: NAME,
 * NAME@PARENT or NAME@HASH.
 */
struct path tree_name(const struct store *store, const char *root);

/* The only package whose name differs from `name` in its version, if `name` is none; else "". */
struct path tree_name_of_other_version(const struct store *store, const char *name);

#endif
