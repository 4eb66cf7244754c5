/*
 * profctl-remote, the compiler that ccache and distcc are shown in an optimised build. They refuse
 * profile flags, and carry no file but the preprocessed text. So the flags are renamed, and the
 * profile is appended to that text.
 */
#ifndef WRAPPER_FARM_REMOTE_H
#define WRAPPER_FARM_REMOTE_H

#include "toolchain/toolchain.h"

#define REMOTE_PROGRAM "profctl-remote"

/* Adds the flags and the changes to the environment with which it carries out this job. */
void remote_describe(const struct job *job, const char *profile_file, struct strv *flags,
                     struct strv *env);

/*
 * The program itself, on the client or a server; `args` follow its name. Fails if the compiler
 * cannot be run as asked, and otherwise gives the compiler's exit status.
 */
bool remote_run(char *const *args, int *status, prof_error *err);

#endif
