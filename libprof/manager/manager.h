/* A package manager is one table of functions, and a thin script that calls `profctl hook`. */
#ifndef MANAGER_MANAGER_H
#define MANAGER_MANAGER_H

#include "manager/dropins.h"
#include "store/package.h"

/* The names of packages, between spaces, to build plainly because they failed under profctl. */
#define PLAIN_VARIABLE "PROFCTL_PLAIN"
/* A file that gets a row for each build that fails under profctl. */
#define FAILURES_VARIABLE "PROFCTL_FAILURES"

/* What was found among the files to be packaged. A later value outranks an earlier one. */
enum staged_files { FILES_UNSEEN, FILES_WITHOUT_CODE, FILES_WITH_CODE, FILES_WITH_COUNTERS };

/* A recorded build, to be run again. */
struct replay {
    const struct package *package; /* its recipe says how */
    char *const *env;              /* NAME=VALUE for the hook: the mode, the store and the like */
    const struct warner *warner;
    char *const *options; /* further ones for the manager's own command, or NULL */
};

struct manager {
    const char *name;
    /* Its hook commits once the package is installed, rather than once it is built. */
    bool merges;
    /* Lists the files that hook it. `root` is what --root gave, made absolute, or NULL. */
    bool (*list_dropins)(const struct store *store, const char *root, struct dropins *files,
                         prof_error *err);
    /* Fails, with the reason, unless the build passes; with PROF_ERROR_NOT_FOUND if a plain one
     * could not either. The build's output goes to standard error.
     */
    bool (*replay)(const struct replay *replay, prof_error *err);
};

/* NULL for an unknown name. */
const struct manager *manager_named(const char *name);
/* Separated by commas, for messages. */
struct path manager_names(void);

/* The value of a KEY=VALUE entry, if it has this key; else NULL. */
const char *recipe_entry_value(const char *entry, const char *key);
/* The value of the first KEY=VALUE in a recipe, or NULL. */
const char *recipe_value(const struct strv *recipe, const char *key);

#endif
