/*
 * A package's whole profile: its run files, those already folded (added to its stored profile and
 * deleted), its imports and what was fetched. The caller clears each profile, after a failure too.
 */
#ifndef PACKAGE_COLLECT_H
#define PACKAGE_COLLECT_H

#include "bundle/bundle.h"
#include "store/package.h"
#include "store/runs.h"

/* Decodes and checks a run file's bytes; the empty `raw` gets one target. */
bool collect_raw(const void *data, size_t len, struct run_summary *summary, struct profile *raw,
                 prof_error *err);
/*
 * Translates one run file's bytes into an empty profile, with its origin. Fails with
 * PROF_ERROR_NOT_FOUND if the package has no record of the binary's build.
 */
bool collect_run_data(const struct package *package, const void *data, size_t len,
                      struct profile *profile, prof_error *err);
/* The same for one in a bundle, with its weight. */
bool collect_bundled_run(const struct package *package, const struct bundle_run *run,
                         struct profile *profile, prof_error *err);
/* The same, for a file in the store. The message names it. */
bool collect_run(const struct store *store, const struct package *package, const char *path,
                 struct profile *profile, prof_error *err);

/*
 * Into an empty profile, under the store's lock. Its origins are those of the imports, and one that
 * stands for all of this store's runs. Run files that cannot be used are named to the warner.
 */
bool collect_profile(struct store *store, const struct package *package, struct profile *profile,
                     prof_error *err);
/*
 * The same without what was fetched. Unless `untranslated` is NULL, the run files of binaries that
 * were built elsewhere are listed there instead of being warned of.
 */
bool collect_own(struct store *store, const struct package *package, struct profile *profile,
                 struct strv *untranslated, prof_error *err);
/* collect_own, for a caller that holds the lock and has scanned for the package's `files`. */
bool collect_files(const struct store *store, const struct package *package, struct run_span files,
                   struct profile *profile, struct strv *untranslated, prof_error *err);
/* collect_profile by name. An unknown package fails with PROF_ERROR_NO_PROFILE. */
bool collect_named(struct store *store, const char *name, struct package *package,
                   struct profile *profile, prof_error *err);

/*
 * Moves run files into the package's profile and deletes them, but for those that `keep` (which may
 * be NULL) accepts. Can be killed at any point. Gives the number in `*folded`.
 */
typedef bool run_filter(const struct package *package, const struct stored_run *file);
bool collect_fold(struct store *store, const struct package *package, struct run_span files,
                  run_filter *keep, size_t *folded, prof_error *err);
/* The same, after a scan of its own. */
bool collect_fold_package(struct store *store, const struct package *package, run_filter *keep,
                          prof_error *err);
/* A filter: the file belongs to one of the binaries that the package lists. */
bool run_is_current(const struct package *package, const struct stored_run *file);

#endif
