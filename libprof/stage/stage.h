/*
 * A package's build between the steps of its hook, which are separate processes and may be run by
 * different users. It lives in a folder of the hook's choice, and reaches the store at its commit.
 */
#ifndef STAGE_STAGE_H
#define STAGE_STAGE_H

#include <sys/types.h>

#include "plan/policy.h"
#include "record/log.h"
#include "store/package.h"
#include "store/runs.h"
#include "wrapper/session.h"

/* What was found among the files to be packaged. A later value outranks an earlier one. */
enum staged_files { FILES_UNSEEN, FILES_WITHOUT_CODE, FILES_WITH_CODE, FILES_WITH_COUNTERS };

struct stage {
    struct path dir;
    struct package package; /* what its record is to say */
    struct session session;
    bool wrapped;  /* its compiles go through the wrapper */
    bool hermetic; /* has a bundle of its own, and leaves the store alone */
    uid_t user;    /* who runs the build, if root began it for another; else 0 */
    enum staged_files files;
};

/* Decides what the build gets. Leaves no stage if there is nothing to record. Clear it either way.
 */
bool stage_begin(struct store *store, const struct stage_request *request, struct stage *stage,
                 prof_error *err);
/* For a recipe that tells its source root only after the build has begun. */
bool stage_set_root(const struct stage *stage, const char *root, prof_error *err);
/* The NAME=VALUE changes for the build's environment. */
bool stage_environment(const struct stage *stage, struct strv *env, prof_error *err);
/* Takes note of a tree of files that are about to be packaged, and adds the runtime to its
 * archives. */
bool stage_installed(struct store *store, struct stage *stage, const char *image,
                     bool *instrumented, prof_error *err);
bool stage_commit(struct store *store, struct stage *stage, prof_error *err);
bool stage_failed(struct store *store, const struct stage *stage, prof_error *err);
/* Forgets a package, if its recipe has all of these entries. */
bool stage_removed(struct store *store, const char *name, char *const *entries, prof_error *err);

bool stage_exists(const char *dir);
/* Clear the stage after a failure too. */
bool stage_load(const char *dir, struct stage *stage, prof_error *err);
bool stage_save(struct stage *stage, prof_error *err);
void stage_clear(struct stage *stage);
/* Points the session at the stage's own folders. */
void stage_place_session(struct stage *stage);
/* Follows no link, since another user may have run the build. A missing file removes `to`. */
bool stage_copy_log(const char *from, const char *to, prof_error *err);
bool stage_trains_on_tests(const struct store *store, const struct stage *stage);
/* Whether a binary that the build linked wrote the file. */
bool stage_made_run(const struct build_log *log, const struct stored_run *file);
/* Deletes all such files. */
bool stage_drop_runs(struct store *store, const struct stage *stage, const struct build_log *log,
                     prof_error *err);

#endif
