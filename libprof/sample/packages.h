/* The samples added up by the installed package whose code they fell in. */
#ifndef SAMPLE_PACKAGES_H
#define SAMPLE_PACKAGES_H

#include "sample/summary.h"

struct owned_file {
    const char *path;    /* inside the system at `root`, or starting with `root` */
    char *package;       /* the caller frees it, after a failure too; NULL if there is none */
    const char *manager; /* "dpkg", "portage", "pacman" or "rpm" */
};
typedef bool owner_lookup(const char *root, struct owned_file *files, size_t count,
                          const struct warner *warner, prof_error *err);

/* With a NULL name and manager, it stands for all the code that no package owns. */
struct hot_package {
    char *name;
    const char *manager;
    uint64_t self;
    VEC(const struct hot_binary *) binaries;
};

/* Hottest first. Valid as long as the summary is. */
struct hot_packages {
    VEC(struct hot_package) list;
};

/* `root` and `warner` go to `lookup`. Free the packages after a failure too. */
bool packages_build(struct hot_packages *packages, const struct summary *summary,
                    owner_lookup *lookup, const char *root, const struct warner *warner,
                    prof_error *err);
void packages_free(struct hot_packages *packages);

#endif
