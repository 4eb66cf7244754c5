/* Reading everything in a store, and changing nothing. */
#ifndef UPKEEP_VERIFY_H
#define UPKEEP_VERIFY_H

#include "store/store.h"

struct store_check {
    size_t packages, run_files;
    uint64_t torn;        /* records that killed writers left unfinished, which is no damage */
    struct strv problems; /* each names a file and what is wrong with it */
};

/* Fails only if the store could not be gone through. The caller frees `problems`. */
bool verify_store(struct store *store, struct store_check *check, prof_error *err);

#endif
