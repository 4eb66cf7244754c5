/* Taking packages' profiles from the configured repository. */
#ifndef SHARING_FETCH_H
#define SHARING_FETCH_H

#include "profile/profile.h"
#include "store/store.h"

/*
 * Keeps the repository's profile of the package in the store, in place of the last one fetched.
 * From then on collect_profile includes it. PROF_ERROR_NO_PROFILE: the repository has none.
 */
bool fetch_package(struct store *store, const char *name, bool *changed, prof_error *err);

/*
 * For package hooks, before a build and outside the store's lock. Does the same, as far as the
 * store can be written to, but only warns of trouble; with no repository it asks nobody. Tells
 * whether there is a fetched profile, new or kept from before, and puts it in `profile` unless that
 * is NULL.
 */
bool fetch_for_build(struct store *store, const char *name, struct profile *profile);

#endif
