/* The symbols that a linked binary offers to the dynamic loader. */
#ifndef OBJECT_DYNAMIC_H
#define OBJECT_DYNAMIC_H

#include "base/strv.h"

/*
 * Adds, sorted, one text for each symbol that others can rely on: its name, a blank, and its kind
 * and version. Left out are C++'s inline functions and templates, which their users define too, and
 * an executable's copies of libraries' variables. Fails if the file is not ELF.
 */
bool dynamic_exports(const char *binary, bool is_library, struct strv *exports, prof_error *err);

/*
 * Adds, sorted, the functions that a shared library defines but reaches through the loader, so that
 * another definition can take their place. Fails if the file is not ELF.
 */
bool dynamic_own_callees(const char *library, struct strv *names, prof_error *err);

#endif
