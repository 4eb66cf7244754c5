/* The samples added up by the installed package whose code they fell in. */
#ifndef SAMPLE_PACKAGES_H
#define SAMPLE_PACKAGES_H

#include "sample/summary.h"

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

/* For `root` and `warner`, see owners_find. */
bool packages_build(struct hot_packages *packages, const struct summary *summary, const char *root,
                    const struct warner *warner, prof_error *err);
void packages_free(struct hot_packages *packages);

#endif
