/* Making a build tool see another compiler in each kind of build, so that it mixes none of them. */
#ifndef WRAPPER_SIGNATURE_H
#define WRAPPER_SIGNATURE_H

#include "wrapper/command.h"
#include "wrapper/session.h"

/* The line to add to the compiler's answer, if the call asks for its version; else "". */
struct path signature_for(const struct session *session, const struct command *command);

#endif
