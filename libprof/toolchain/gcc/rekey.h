/* From our keys to the idents that this compile, and the others of its build, will use. */
#ifndef TOOLCHAIN_GCC_REKEY_H
#define TOOLCHAIN_GCC_REKEY_H

#include "match/match.h"

/* Several included files may have the base name that a static function's scope records. */
enum { MAX_IDENTS = 8 };
struct idents {
    uint32_t at[MAX_IDENTS];
    size_t len;
};

/* Those that a function of the source may have, the likeliest first. */
struct idents gcc_idents(const struct job_source *source, const char *aux_name,
                         const struct function *function);

/* Rewrites the call targets in the shapes of `wanted`. */
bool gcc_rekey_calls(struct matcher *matcher, const struct job_source *source, const char *aux_name,
                     struct source *wanted, prof_error *err);

#endif
