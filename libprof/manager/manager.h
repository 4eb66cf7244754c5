/* A package manager is one table of functions, and a thin script that calls `profctl hook`. */
#ifndef MANAGER_MANAGER_H
#define MANAGER_MANAGER_H

#include "manager/dropins.h"
#include "store/package.h"
#include "store/recipe.h"

/* The names of packages, between spaces, to build plainly because they failed under profctl. */
#define PLAIN_VARIABLE "PROFCTL_PLAIN"
/* A file that gets a row for each build that fails under profctl. */
#define FAILURES_VARIABLE "PROFCTL_FAILURES"

/* A recorded build, to be run again. */
struct replay {
    const struct package *package; /* its recipe says how */
    char *const *env;              /* NAME=VALUE for the hook: the mode, the store and the like */
    char *const *options;          /* further ones for the manager's own command, or NULL */
};

struct manager {
    const char *name;
    /* Its hook commits once the package is installed, rather than once it is built. */
    bool merges;
    /* Lists the files that hook it. `root` is what --root gave, made absolute, or NULL. */
    bool (*list_dropins)(const char *root, struct dropins *files, prof_error *err);
    /* Fails unless the build passes; with PROF_ERROR_NOT_FOUND if a plain one could not either. */
    bool (*replay)(const struct replay *replay, prof_error *err);
    /* PROFCTL_MODE as its own configuration has it. If NULL, the environment alone says. */
    struct path (*mode)(void);
    /*
     * Gives the record of an installed package a manager, a version and a recipe, and saves
     * nothing. PROF_ERROR_NOT_FOUND: it cannot be rebuilt. If NULL, the distribution's source
     * serves.
     */
    bool (*adopt)(struct package *package, prof_error *err);
};

/* NULL for an unknown name. */
const struct manager *manager_named(const char *name);
/* Separated by commas, for messages. */
struct path manager_names(void);

/* Runs a build, with its output on standard error, and fails unless it exits with 0. */
bool manager_run(const char *tool, const struct strv *argv, const struct strv *env, const char *dir,
                 prof_error *err);

#endif
