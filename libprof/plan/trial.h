/*
 * Timing a package's `bench` command on its plain and its optimised build. The binaries of each are
 * mounted over the installed ones in a private namespace, so the system itself never changes.
 */
#ifndef PLAN_TRIAL_H
#define PLAN_TRIAL_H

#include "base/path.h"
#include "store/package.h"

/* A folder in which a package hook leaves a copy of each binary, under its installed path. */
#define KEEP_BINARIES_VARIABLE "PROFCTL_KEEP_BINARIES"

enum trial_outcome {
    TRIAL_NOT_MEASURED,
    TRIAL_MEASURED,
    TRIAL_FAILS_OPTIMIZED, /* the command passes on the plain build only */
};

struct trial_result {
    enum trial_outcome outcome;
    struct comparison comparison; /* if measured */
    prof_error why;               /* if not */
};

/* The folder below `dir` that one of the two builds is to fill. */
struct path trial_folder(const char *dir, bool optimized);
/* The calling process keeps its own view of the files. */
struct trial_result trial_run(const char *dir, const struct package *package, const char *command);

#endif
