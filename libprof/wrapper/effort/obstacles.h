/* What keeps a call at a lower effort. Each test fails with the reason, for the log. */
#ifndef WRAPPER_EFFORT_OBSTACLES_H
#define WRAPPER_EFFORT_OBSTACLES_H

#include "toolchain/toolchain.h"

/* A package that does not ask for speed keeps its choice. */
bool allows_higher_effort(const struct call *compile, prof_error *why);
/* These refuse what link-time optimisation would get wrong without failing. */
bool sources_allow_lto(const struct job *job, prof_error *why);
bool link_allows_lto(const struct job *job, prof_error *why);

/* Whether the code is position-independent as a shared library needs it. */
bool compiles_for_library(const struct call *call);

#endif
