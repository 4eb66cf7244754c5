/*
 * What the catcher and profctl agree on. The catcher is a library that a build's processes load. It
 * turns each start of a compiler into `profctl-cc --caught PATH ARGV0 ARGUMENTS...`.
 *
 * Ordinary programs have it in LD_PRELOAD, where it sees what they start. Where it cannot see that,
 * as in a static program or the shell that begins a build, it waits in LD_AUDIT. From there it
 * restarts the next dynamic program, before any of that has run, with the environment that suits
 * it. Programs that it could disturb do not get it; they get the wrapper's links on PATH.
 */
#ifndef HOOK_CATCH_PROTOCOL_H
#define HOOK_CATCH_PROTOCOL_H

#include <stdbool.h>

#define SESSION_VARIABLE "PROFCTL_SESSION"
/* Says that the build had cleared this environment, so its program is not to see our variables. */
#define CATCH_HIDDEN_VARIABLE "PROFCTL_HIDDEN"
#define CATCH_OPTION "--caught"
/* Below the session's folder: a link to the wrapper for each compiler on PATH. */
#define CATCH_SPARE_LINKS "/profctl-links/spare"

#define CATCH_STEM "libprofctl-catch"
#define CATCH_PRELOAD_FILE CATCH_STEM ".so"
#ifdef __x86_64__
/* The loader expands this, so that a 32-bit program finds a file that it can load. */
#define CATCH_AUDIT_FILE CATCH_STEM "-$PLATFORM.so"
#else
#define CATCH_AUDIT_FILE CATCH_PRELOAD_FILE
#endif

/* None of these functions allocates memory, so they can be called after vfork. */

enum program_role { ROLE_NONE, ROLE_COMPILER, ROLE_RUST_COMPILER, ROLE_LAUNCHER, ROLE_LINKER };
/* By a base name, which may have a target before it and a version after it. */
enum program_role program_role(const char *name);

enum program_kind {
    PROGRAM_ORDINARY, /* runs with our own loader, and starts programs through the C library */
    PROGRAM_STATIC,
    PROGRAM_DELICATE, /* sanitized, Go, an emulator, or for another C library or processor */
};
struct program {
    enum program_kind kind; /* a script has its interpreter's */
    bool is_interpreted;
};
/* A missing file counts as an ordinary script. */
struct program program_inspect(const char *path);

/* Removes, in place, the libraries whose path holds `part` from a list such as LD_PRELOAD's. */
void library_list_remove(char *list, const char *part);

#endif
