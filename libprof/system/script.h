/* What the files of this folder share. */
#ifndef SYSTEM_SCRIPT_H
#define SYSTEM_SCRIPT_H

#include "system/system.h"

static inline struct path system_script(const char *manager)
{
    return path_private(path_of("%s/system", manager).s);
}

/* Adds the packages that a verb of the script prints; none if it fails. `file` may be NULL. */
void inventory_add(struct inventory *inventory, const char *manager, const char *verb,
                   const char *file);
/* How a recipe names this build of a binary package. */
struct path build_entry(const struct binary_package *binary);
bool is_part_of(const struct binary_package *binary, const struct package *package);

#endif
