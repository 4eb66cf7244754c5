/* Putting the runtime hook (hooks/runtime) into other people's binaries. */
#ifndef INJECT_LINK_H
#define INJECT_LINK_H

#include <stdint.h>

#include "toolchain/toolchain.h"

/* Borrows all that it points to. */
struct runtime_request {
    const char *compiler; /* the real program */
    const struct backend *backend;
    char *const *abi_flags;  /* the call's -m32, --sysroot, --target...; NULL-terminated, or NULL */
    const char *cache_dir;   /* lasting; if it is NULL or unwritable, the scratch folder serves */
    const char *scratch_dir; /* this call's alone; must last until the link is done */

    /* runtime_prepare needs nothing below. */
    uint64_t package;
    const char *package_name;
    uint64_t binary;
    const char *binary_name; /* the output's base name */
    const char *store;       /* absolute */
    bool shared;
    bool own_profile;   /* some objects have the package's own --coverage or -fprofile-generate */
    bool explicit_libc; /* -nostdlib with -lc, as libtool links C++ */
    bool save_on_signal;
};

/* Builds the runtime unless it is cached. Fails, with the reason, if this compiler cannot. */
bool runtime_prepare(const struct runtime_request *request, prof_error *err);

/* Adds everything that goes at the end of an instrumented link's command line. */
bool runtime_link_flags(const struct runtime_request *request, struct strv *flags, prof_error *err);
/* Adds only the libraries that the back end needs, for a link that another compiler drives. */
void runtime_library_flags(const struct runtime_request *request, struct strv *flags);

/*
 * Adds the runtime to a static library, so that it links and counts without profctl. `binary` and
 * `binary_name` stand for the library. Does nothing to one that has the runtime already, and
 * replaces it whole or not at all.
 */
bool runtime_embed(const char *archive, const struct runtime_request *request, prof_error *err);
/* A libc name that the runtime needs and the binary has taken for itself (static text), or NULL. */
const char *runtime_clashing_name(const char *binary);

#endif
