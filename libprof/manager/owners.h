/* Which installed package a file belongs to, by the databases of dpkg, Portage, pacman and rpm. */
#ifndef MANAGER_OWNERS_H
#define MANAGER_OWNERS_H

#include "sample/packages.h"

/* Asks every database that the system has. One that cannot be read gets a warning. */
owner_lookup owners_find;

/* The package that profctl knows a file by: that of the recipe which its owner was built from. */
struct file_source {
    char *package;       /* a source package, a pkgbase or CATEGORY/NAME:SLOT; NULL if none */
    const char *manager; /* as manager_named takes it */
};

/* owners_find, which also fills in a zeroed source for each file. The caller frees the names. */
bool owners_find_sources(const char *root, struct owned_file *files, struct file_source *sources,
                         size_t count, const struct warner *warner, prof_error *err);

#endif
