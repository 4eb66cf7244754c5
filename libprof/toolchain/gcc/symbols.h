/* What GCC's local symbols in an instrumented object or binary tell of its functions. */
#ifndef TOOLCHAIN_GCC_SYMBOLS_H
#define TOOLCHAIN_GCC_SYMBOLS_H

#include "profile/profile.h"

struct gcc_symbol {
    const char *name;
    uint32_t ident, position;
    struct shape_key key; /* its sizes are reliable in an object, where names are unique */
    uint64_t signature;   /* gcc_signature of the function, reliable everywhere */
};

/* Calls `visit` for each function, while that succeeds. A slim LTO object has none. */
bool gcc_symbols_read(const char *path,
                      bool (*visit)(void *context, const struct gcc_symbol *symbol), void *context,
                      prof_error *err);
/* The base name of the source that an object was compiled from; "" if it does not say. */
struct path gcc_symbols_source(const char *path);
uint64_t gcc_signature(uint64_t ident, const struct shape_key *key);

#endif
