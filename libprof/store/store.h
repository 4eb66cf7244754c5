/* The store: which folder it is, how it is laid out, and its lock. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/strv.h"
#include "config/config.h"

struct store {
    struct path dir; /* absolute */
    struct config *config;
    const struct warner *warner; /* may be NULL */
    int lock;
    unsigned lock_depth;
    unsigned waited_ms; /* for the locks of run files, in all */
};

/* Reads the configuration, and chooses the folder unless `dir` is given. Creates nothing. */
bool store_open(struct store *store, const char *dir, const struct warner *warner, prof_error *err);
void store_close(struct store *store);
/* One that root creates is shared: anyone can add runs. */
bool store_create(const struct store *store, prof_error *err);
/* If this is root and the store is another user's, becomes that user for good. */
bool store_become_owner(const struct store *store, prof_error *err);
/*
 * For work that needs no store: if this one cannot be written to, makes it stand for a new
 * temporary folder, which `scratch` names and the caller removes. Otherwise `scratch` is "".
 */
bool store_or_scratch(struct store *store, struct path *scratch, prof_error *err);
/* Undoes store_create, unless the store holds a file. */
void store_remove_if_empty(const struct store *store);
/* Whether this user can write to packages/, or create it. */
bool store_is_manageable(const char *dir);

/*
 * Held while runs are read or folded and while records change. Only the store's owner can take it,
 * so no other user can hold it up; for the others this does nothing. Calls nest.
 */
bool store_lock(struct store *store, prof_error *err);
void store_unlock(struct store *store);

/*
 * Held for as long as a package is being built in a tree, and by gc while it removes that package's
 * records. Gives a descriptor to close afterwards, or -1 if another process has the claim.
 */
int store_claim_package(const struct store *store, const char *name, prof_error *err);

bool package_name_check(const char *name, prof_error *err);
struct path store_package_dir(const struct store *store, const char *name);
struct path store_traces_dir(const struct store *store, const char *name);
/* The sorted names of the packages that have a folder. */
bool store_packages(const struct store *store, struct strv *names, prof_error *err);

#endif
