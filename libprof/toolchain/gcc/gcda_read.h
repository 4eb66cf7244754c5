/* Reading .gcda files. */
#ifndef TOOLCHAIN_GCC_GCDA_READ_H
#define TOOLCHAIN_GCC_GCDA_READ_H

#include "profile/profile.h"

enum { GCDA_MAX_BYTES = 1 << 28, GCDA_MAX_FUNCTIONS = 1 << 20, GCDA_MAX_SITE_VALUES = 1024 };

bool gcda_has_magic(const void *data, size_t len);

/*
 * Fills an empty source, which is to be cleared in either case. As in a run file, the functions
 * have no names, and their keys and the call targets are GCC's idents. Messages do not name the
 * file.
 */
bool gcda_decode(const void *data, size_t len, unsigned *major, struct source *raw,
                 prof_error *err);

#endif
