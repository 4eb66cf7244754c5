/* The files by which a package's twins are switched; see hooks/picker/format.h. */
#ifndef TWIN_SWITCHES_H
#define TWIN_SWITCHES_H

#include "base/path.h"
#include "picker/format.h"

/* `suffix` names the switch, such as TWIN_STOPPED. It is on while this file exists. */
struct path twin_switch_path(const char *store_dir, const char *package, const char *suffix);
/* Does nothing if it is that way already. */
bool twin_switch_set(const char *store_dir, const char *package, const char *suffix, bool on,
                     prof_error *err);
/* Where a library waits while its twin has its place. */
struct path twin_aside_path(const char *library);

#endif
