/* Which runs a package holds already, and adding others so that each still counts once. */
#ifndef SHARING_HELD_RUNS_H
#define SHARING_HELD_RUNS_H

#include "package/profile_files.h"

/* Zeroed is closed. The store's lock is held for as long as one is open. */
struct held_runs {
    struct package package;
    struct profile own; /* the origins of this store and of its run files */
    import_list imports;
};

bool held_runs_open(struct held_runs *held, const struct store *store, const char *name,
                    prof_error *err);
void held_runs_close(struct held_runs *held);

/*
 * Stores the profile in place of the imports that it covers, and gives the number of runs that are
 * new. One whose runs are all here changes nothing; one that has only some of another's runs fails
 * with PROF_ERROR_INVALID. Can be killed at any point, and repeated.
 */
bool held_runs_add(struct held_runs *held, struct profile *profile, bool *is_new,
                   uint64_t *new_runs, prof_error *err);

#endif
