/* Reading a store: its packages, their profiles and their recorded command lines. */
#ifndef PROF_STORE_H
#define PROF_STORE_H

#include <prof/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct prof_store prof_store;

/* With `dir` NULL, the store that profctl would choose. NULL on failure. Every `err` may be NULL.
 */
prof_store *prof_store_open(const char *dir, prof_error *err);
void prof_store_close(prof_store *store);

/* Later versions may add members at the end of these two. The texts last until `visit` returns. */
typedef struct prof_package {
    const char *name;
    const char *state; /* as 'profctl status' names it */
    uint64_t runs;
    double matched; /* from 0 to 1; NAN before the first optimised build */
} prof_package;

typedef struct prof_command {
    const char *directory;
    const char *const *arguments; /* as the build gave them; ends in NULL */
} prof_command;

/* These call `visit` for each item, until it returns false. */
bool prof_store_each_package(prof_store *store,
                             bool (*visit)(const prof_package *package, void *context),
                             void *context, prof_error *err);
/* The compiler calls of the package's last build. */
bool prof_store_each_command(prof_store *store, const char *package,
                             bool (*visit)(const prof_command *command, void *context),
                             void *context, prof_error *err);

/* Everything known of the package: its runs, past and present, and its imports. NULL on failure. */
prof_profile *prof_store_profile(prof_store *store, const char *package, prof_error *err);

#ifdef __cplusplus
}
#endif

#endif
