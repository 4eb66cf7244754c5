/* Taking a package's profile out of the store. */
#ifndef SHARING_EXPORT_H
#define SHARING_EXPORT_H

#include "bundle/bundle.h"
#include "store/store.h"

/*
 * Fills an empty bundle with the store's own runs and its imports, but not with what was fetched.
 * Runs that this store or this user cannot translate go in as run files. With `is_public`, the
 * counters that can hold a user's data are left out. PROF_ERROR_NO_PROFILE: there are no runs.
 */
bool export_bundle(struct store *store, const char *name, bool is_public, struct bundle *bundle,
                   prof_error *err);

struct export_request {
    const char *package, *output;
    const char *format;   /* one that export_knows_format */
    const char *root;     /* where the build that reads the files will be; may be NULL */
    const char *compiler; /* the one that will read them; may be NULL */
    bool is_public;
};

bool export_knows_format(const char *format);
/* Writes the whole profile of one target in its compiler's own format. */
bool export_native(struct store *store, const struct export_request *request, prof_error *err);

#endif
