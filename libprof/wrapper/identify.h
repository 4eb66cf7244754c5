/* The compiler behind a command line that was logged or configured. */
#ifndef WRAPPER_IDENTIFY_H
#define WRAPPER_IDENTIFY_H

#include "toolchain/toolchain.h"

/* Fails for a program of no known toolchain. Clear the call in either case. */
bool toolchain_identify(char *const *argv, struct compiler *compiler, struct call *call,
                        prof_error *err);
/* How the names of its targets begin, such as "gcc-12-", for a command as in CC; else "". */
struct path toolchain_series(const char *command);

#endif
