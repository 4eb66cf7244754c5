/* Links of instrumented objects that cannot have the runtime. */
#ifndef WRAPPER_REPAIR_STUBS_H
#define WRAPPER_REPAIR_STUBS_H

#include "base/strv.h"
#include "wrapper/session.h"

struct plain_link {
    const struct strv *args; /* the compiler's or the linker's, with response files expanded */
    const char *reason;      /* why it cannot have the runtime */
    const char *compiler;    /* builds the stubs; if NULL, the build's latest does */
    char *const *abi;        /* its options for the target */
    bool has_thread_storage; /* whenever the objects' code runs */
};

/*
 * Replaces the link's instrumented objects with plain ones. If some must stay, it fails with the
 * cause, and `stubs` names an object to link with them, which counts nothing; else that is "".
 */
bool plain_link_prepare(const struct session *session, const struct plain_link *link,
                        struct path *stubs, prof_error *err);

#endif
