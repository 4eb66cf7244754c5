/* Telling a build system's tests of the compiler from the package's real work. */
#ifndef WRAPPER_PROBE_H
#define WRAPPER_PROBE_H

#include "toolchain/call.h"
#include "wrapper/session.h"

/* A name alone does not decide: the files' ages, and what becomes of the errors, count too. */
bool is_probe(const struct session *session, const struct call *call);

#endif
