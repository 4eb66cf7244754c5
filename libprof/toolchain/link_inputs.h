/* The files that a link may take code from. */
#ifndef TOOLCHAIN_LINK_INPUTS_H
#define TOOLCHAIN_LINK_INPUTS_H

#include "base/path.h"
#include "base/strv.h"

/*
 * Adds the real paths of the files that a compiler's or a linker's arguments name, of the static
 * libraries that -l finds through -L or LIBRARY_PATH, and of the members of thin archives. Response
 * files must have been expanded.
 */
void link_inputs(const struct strv *args, struct strv *paths);
/* The first of those files, shared libraries aside, whose bytes pass the test; else "". */
struct path link_find_input(const struct strv *args, bool (*test)(const void *data, size_t len));

#endif
