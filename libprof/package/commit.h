/* Recording how a build ended, whether it ran in a tree or under a package manager. */
#ifndef PACKAGE_COMMIT_H
#define PACKAGE_COMMIT_H

#include "record/log.h"
#include "store/package.h"
#include "wrapper/session.h"

struct ended_build {
    enum package_phase phase;    /* what its files have turned out to be */
    const char *reason;          /* why that is not what was asked for, or "" */
    const struct build_log *log; /* of the package's newest build; NULL unless it succeeded */
};

/*
 * Saves the package, folds the runs of the binaries that it no longer has, and halves the counts if
 * a new version was instrumented. The caller holds the store's lock, and has set the binaries and
 * the matched share. A failure or a kill at any point loses no run.
 */
bool package_commit(struct store *store, struct package *package, const struct ended_build *build,
                    prof_error *err);

/* Sets `matched` and `lost` from an optimised build, while its sources and snapshot are there. */
bool package_measure_share(struct package *package, const struct session *session,
                           const struct build_log *log, prof_error *err);

/* Marks a package as left alone. Takes the store's lock. */
bool package_skip(struct store *store, const char *name, const char *reason, prof_error *err);

#endif
