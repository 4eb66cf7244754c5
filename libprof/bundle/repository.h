/* A repository: a folder of bundles and their index, which any static web server can serve. */
#ifndef BUNDLE_REPOSITORY_H
#define BUNDLE_REPOSITORY_H

#include "bundle/bundle.h"
#include "bundle/index.h"

/*
 * Fills an empty profile from the package's bundle. `url` may also be a folder. Unless `keyring` is
 * "", the index must be signed by one of its keys that is neither revoked nor expired.
 * PROF_ERROR_NO_PROFILE: the index has no such package.
 */
bool repository_get(const char *url, const char *keyring, const char *package,
                    struct profile *profile, prof_error *err);

#endif
