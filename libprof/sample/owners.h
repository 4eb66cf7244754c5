/* Which installed package a file belongs to, by the databases of dpkg, Portage, pacman and rpm. */
#ifndef SAMPLE_OWNERS_H
#define SAMPLE_OWNERS_H

#include <stddef.h>

#include "base/error.h"

struct owned_file {
    const char *path;
    char *package;       /* to be freed; NULL if there is none */
    const char *manager; /* "dpkg", "portage", "pacman" or "rpm" */
};

/*
 * Asks every database that the system at `root` has. A path may be one inside that system, or start
 * with `root`. A database that cannot be read gets a warning.
 */
bool owners_find(const char *root, struct owned_file *files, size_t count,
                 const struct warner *warner, prof_error *err);

#endif
