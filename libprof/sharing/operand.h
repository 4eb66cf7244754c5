/* A profile that the user names: a package in the store, or a file. */
#ifndef SHARING_OPERAND_H
#define SHARING_OPERAND_H

#include "profile/profile.h"
#include "store/package.h"

struct operand {
    struct profile profile;
    struct package package; /* `exists` only if a package was named */
};

/* A package goes before a file of the same name, which may well be its program. */
bool operand_is_file(const struct store *store, const char *name);
/* Clear the operand in either case. */
bool operand_load(struct store *store, const char *name, struct operand *operand, prof_error *err);
void operand_clear(struct operand *operand);

/*
 * Fills an empty profile from a bundle. The store is only asked to translate the bundle's run
 * files, if it has any. PROF_ERROR_NO_PROFILE: that left no counts.
 */
bool operand_load_bundle(const struct store *store, const char *path, struct profile *profile,
                         prof_error *err);

#endif
