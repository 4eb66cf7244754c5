/* Adding bundles, and the compilers' own profiles, to the store. */
#ifndef SHARING_IMPORT_H
#define SHARING_IMPORT_H

#include "base/vec.h"
#include "store/store.h"

struct import_request {
    char *const *paths;   /* bundles, compilers' files, and folders or archives of those */
    const char *package;  /* NULL: the one that a bundle names, else the root's name */
    const char *root;     /* the source root of compilers' files; may be NULL */
    const char *compiler; /* the one that they are for; may be NULL */
    double weight;
};

/* What came of one input. */
struct import_outcome {
    char *path, *package;
    bool is_new;
    uint64_t new_runs;
};

struct import_result {
    VEC(struct import_outcome) outcomes;
    struct strv rejects; /* "PATH: CAUSE" */
};

/* An input that cannot be used is no failure: see `rejects`. Clear the result in either case. */
bool import_files(struct store *store, const struct import_request *request,
                  struct import_result *result, prof_error *err);
void import_result_clear(struct import_result *result);

#endif
