/*
 * Linkers that an instrumented build runs itself, or through a compiler that has no wrapper. They
 * know nothing of the runtime.
 */
#ifndef WRAPPER_LINKER_H
#define WRAPPER_LINKER_H

#include "wrapper/wrap.h"

/*
 * Takes the counters out of the objects that the linker is to make a binary of. If some remain, it
 * runs the linker, with stubs for them. Otherwise it gives false, and the caller runs the command.
 */
bool linker_run(const struct session *session, const struct command *command,
                struct wrap_result *result);
/*
 * libtool asks the compiler for its linker, looks a bare name up on PATH, and keeps the path. If
 * the call is that question, this gives the answer as the real linker's path; else "".
 */
struct path linker_answer(const struct command *command);

#endif
