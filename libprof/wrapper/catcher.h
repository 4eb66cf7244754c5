/* profctl's side of the catcher, the library that sends a build's compilers to the wrapper. */
#ifndef WRAPPER_CATCHER_H
#define WRAPPER_CATCHER_H

#include "base/strv.h"
#include "wrapper/session.h"

/* False if PROFCTL_CATCH is "no", or the loader could not take it. */
bool catcher_is_usable(void);
/* Adds the NAME=VALUE change that makes a build load it. */
void catcher_add_environment(struct strv *env);
/* Takes it out of our own environment, so that what we start is not caught. */
void catcher_leave(void);

/* Whether this program needs no link: a call is caught and treated however it is made. */
bool catcher_serves(const struct session *session, const char *program);
/* Whether a compiler is the package's own, such as a stage of a bootstrap, and so left alone. */
bool compiler_is_being_built(const struct session *session, const char *program);

#endif
