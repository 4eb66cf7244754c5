/*
 * The installed system, as apt, pacman or dnf keep it. Each has a script, hooks/MANAGER/system.
 * A package here is a source package; what is installed are its binary packages.
 */
#ifndef SYSTEM_SYSTEM_H
#define SYSTEM_SYSTEM_H

#include "store/package.h"

/* Entries of a recipe: the source is the distribution's, and new builds are to be installed. */
#define RECIPE_DISTRIBUTION "source=distribution"
#define RECIPE_INSTALL "install=yes"
/* The whole recipe of a package whose owner has gone back to the distribution's build. */
#define RECIPE_RESTORED "restored=yes"

static inline bool is_from_distribution(const struct package *package)
{
    return strv_has(&package->recipe, RECIPE_DISTRIBUTION);
}

/* The managers that have such a script; NULL ends the list. */
extern const char *const system_managers[];

struct binary_package {
    const char *manager, *source, *name;
    const char *version; /* the distribution's, of the source */
    const char *build;   /* tells this build from others */
    const char *mark;    /* what the hook has marked it as, or "" */
};

/* What the managers that have been asked so far have installed. Zeroed is empty. */
struct inventory {
    VEC(struct binary_package) packages;
    VEC(struct strv) rows; /* own the texts */
    struct strv asked;
};

/* Asks a manager, unless that has been done. One that is absent or fails has nothing installed. */
void inventory_read(struct inventory *inventory, const char *manager);
void inventory_clear(struct inventory *inventory);

enum installed_build {
    INSTALLED_UNKNOWN, /* the package's manager has no script */
    INSTALLED_NOTHING,
    INSTALLED_FOREIGN, /* not made by profctl, as far as can be told */
    INSTALLED_EARLIER, /* made by profctl, before the last build */
    INSTALLED_LAST,
};

/* Its texts last as long as the inventory. */
struct installation {
    enum installed_build build;
    const char *version, *mark;
    bool mixed;   /* the binary packages are of several versions */
    bool pending; /* the files of the last build are there, and are not what is installed */
};
struct installation installation_of(struct inventory *inventory, const struct package *package);

/* Adds to the recipe what tells the builds of its artifacts from others. */
void system_identify_artifacts(struct package *package);

/*
 * Gets the distribution's source of the installed version, builds it with the hook and keeps the
 * files in the package's folder. `env` holds the mode and the store. Fails with
 * PROF_ERROR_NOT_FOUND if the build did not start.
 */
bool system_build(const struct package *package, char *const *env, prof_error *err);

/*
 * Replace the package's installed binary packages with those of its last build, or with the
 * distribution's, and check the result. They add no package, and use sudo unless this is root.
 */
bool system_install(const struct package *package, prof_error *err);
bool system_restore(const struct package *package, prof_error *err);

#endif
