/* Finding the compilers' own files among the inputs of an import, and reading them. */
#ifndef SHARING_IMPORT_NATIVE_H
#define SHARING_IMPORT_NATIVE_H

#include "profile/profile.h"
#include "sharing/import.h"
#include "store/package.h"

struct native_import {
    const struct store *store;
    const struct package *package;
    const struct import_request *request;
    /* Gets each profile, whose origin follows from its counts. It fills in the error itself. */
    bool (*take)(void *context, const char *path, struct profile *profile);
    void *context;
    struct strv *rejects;
};

/* `paths` are such files, folders and archives. */
bool import_native(const struct native_import *import, const struct strv *paths, prof_error *err);

#endif
