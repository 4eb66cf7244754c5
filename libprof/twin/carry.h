/* Putting a twin into the link of its binary, with the picker (hooks/picker) if that is a program.
 */
#ifndef TWIN_CARRY_H
#define TWIN_CARRY_H

#include "base/strv.h"

struct carry_request {
    const char *twin;              /* its file */
    const char *compiler;          /* a C compiler for the link's target */
    char *const *abi_flags;        /* the link's -m64, --sysroot...; NULL-terminated, or NULL */
    const char *session_dir;       /* keeps the compiled picker for the build's other links */
    const char *scratch_dir;       /* this link's alone; must last until it is done */
    const char *backtrace_symbols; /* as in struct driver */
    bool library;
    uint32_t one_in;
};

/* Adds what goes at the end of the link's command line. Fails, with the reason, for an unfit twin.
 */
bool twin_link_flags(const struct carry_request *request, struct strv *flags, prof_error *why);
/*
 * After that link: compares the binary with its twin, and lets the twin be used. After a failure
 * the binary works, but carries dead weight. `service` tells whether it counts only in windows.
 */
bool twin_seal(const struct carry_request *request, const char *binary, bool *service,
               prof_error *why);

#endif
