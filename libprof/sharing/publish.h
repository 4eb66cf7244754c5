/* Writing public bundles and their index into a repository's folder. */
#ifndef SHARING_PUBLISH_H
#define SHARING_PUBLISH_H

#include "store/store.h"

/*
 * Each operand is a package in the store or a bundle. What the folder has of other packages stays.
 * `key` names a key of gpg's that signs the index, or is NULL. Lists the packages in `published`.
 */
bool publish(struct store *store, const char *dir, char *const *operands, const char *key,
             struct strv *published, prof_error *err);

#endif
