/* The numbers by which GCC looks up a function's counts. A static function's depends on paths. */
#ifndef TOOLCHAIN_GCC_IDENT_H
#define TOOLCHAIN_GCC_IDENT_H

#include "toolchain/call.h"

uint32_t gcc_public_ident(const char *name);
/* `file` defines the function, and is spelled as the compiler saw it. */
uint32_t gcc_static_ident(const char *file, const char *name, const char *aux_name);
/* The stem of a source's auxiliary files; -fprofile-use reads it with ".gcda" added. */
struct path gcc_aux_name(const struct call *call, const struct call_source *source);

#endif
