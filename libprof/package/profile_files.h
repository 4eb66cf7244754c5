/*
 * The profiles in a package's folder: "profile", with the runs that this store has folded, one in
 * imports/ for each import, and "fetched", from the repository. Each is halved, on reading, once
 * for every epoch since it was stored.
 */
#ifndef PACKAGE_PROFILE_FILES_H
#define PACKAGE_PROFILE_FILES_H

#include "profile/profile.h"
#include "store/package.h"

struct path stored_local_path(const struct package *package);
struct path stored_fetched_path(const struct package *package);

/* Other users may see a shared store's records, but not its profiles. */
bool stored_is_readable(const struct package *package);

/* Into an empty profile. A missing file is an empty profile. */
bool stored_read(const struct package *package, const char *path, struct profile *profile,
                 prof_error *err);
bool stored_read_origins(const char *path, struct profile *profile, prof_error *err);
/* Private and durable, as of the package's epoch. */
bool stored_write(const struct package *package, const char *path, struct profile *profile,
                  prof_error *err);

struct stored_import {
    char *path;
    struct profile head; /* its origins alone */
    bool replaced;       /* by a later export of the same origins; a killed import leaves such */
};
typedef VEC(struct stored_import) import_list;

bool stored_imports(const struct package *package, import_list *imports, prof_error *err);
void stored_imports_clear(import_list *imports);

#endif
