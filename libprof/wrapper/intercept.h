/*
 * Putting profctl-cc in a build's way: by the catcher, and by links on PATH where that cannot
 * serve. The links live in a lasting folder, because CMake remembers them, and exist only for
 * programs that do, so that configure finds what it would have found.
 */
#ifndef WRAPPER_INTERCEPT_H
#define WRAPPER_INTERCEPT_H

#include "base/strv.h"
#include "wrapper/session.h"

/* Below it, HASH/NAME stands for NAME on PATH, and HASH/at/DIR/NAME for /DIR/NAME. */
#define LINKS_FOLDER "/profctl-links/"

/* Set, with CCACHE_DISABLE, so that a ccache in front of the wrapper cannot answer in its place. */
#define CCACHE_HELD_VARIABLE "PROFCTL_CCACHE_HELD"

/* Adds the NAME=VALUE changes for a build's environment, and makes the links. */
bool intercept_environment(const struct session *session, struct strv *env, prof_error *err);
/* Copies a build command, redirecting arguments such as CC=/usr/bin/gcc to the wrapper. */
bool intercept_command(const struct session *session, char *const *argv, struct strv *redirected,
                       prof_error *err);

/* The link that `program` leads to with those changes, else `program` itself. */
struct path intercept_program(const struct strv *env, const char *program);

bool is_linker_name(const char *name);
/* ccache, distcc and the like. */
bool is_launcher_name(const char *name);
/* The program that a link stands for, as a path or as a name for PATH; other text is kept. */
const char *intercept_unwrap(const char *program);
/* PATH without the links' folders. */
void intercept_plain_path(struct buf *path);

#endif
