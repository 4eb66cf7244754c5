/* What every build needs before it starts, whether a package manager runs it or a command does. */
#ifndef PACKAGE_LIFECYCLE_H
#define PACKAGE_LIFECYCLE_H

#include "profile/profile.h"
#include "record/log.h"
#include "store/package.h"
#include "wrapper/session.h"

/* A session with the package's settings; the caller gives it its folders and its log. */
struct session session_for(const struct store *store, const char *package, enum build_mode mode,
                           const char *root);
enum package_phase phase_of_mode(enum build_mode mode);
/* The user's cache, else the store's, else the session's own folder, which does not last. */
struct path session_choose_cache(const struct store *store, const struct session *session);
/* Creates the session's folders and file, and begins a period of its log. */
bool session_start(const struct session *session, prof_error *err);

/* Adds the sources that were instrumented but never ran, which saves a compile for each. */
bool snapshot_add_units(const struct package *package, struct profile *profile, prof_error *err);
/* Writes the copy of the profile that the build's compiles read, and gives a hash of it. */
bool snapshot_write(const struct session *session, const struct profile *profile, uint64_t *hash,
                    prof_error *err);

/* Adds to `log` that of the newest instrumented build, if there is one. The caller clears it. */
bool package_read_instrumented_log(const struct package *package, struct build_log *log,
                                   prof_error *err);
/* That of the newest build of all; fails if there is none. */
bool package_read_last_log(const struct package *package, struct build_log *log, prof_error *err);

/* Files the session's traces with the package. Trouble is only warned of. */
void session_keep_traces(const struct store *store, const struct session *session);

#endif
