/* The files that hook a package manager. In all of them, a line that starts with # is a comment. */
#ifndef MANAGER_DROPINS_H
#define MANAGER_DROPINS_H

#include "base/buf.h"
#include "base/vec.h"
#include "store/store.h"

enum dropin_kind {
    DROPIN_FILE,
    DROPIN_PROGRAM,
    DROPIN_LINES, /* added to a file that may hold lines of the user's too */
};

struct dropin {
    char *path;
    enum dropin_kind kind;
    struct buf content;
    bool yields; /* its lines go before the user's, which can then override them */
};

/* Zeroed is empty. */
struct dropins {
    VEC(struct dropin) files;
};

/*
 * `template` names a file in PREFIX/lib/profctl. In its text, @PROFCTL@ (this program), @PRIVATE@
 * (that folder) and @STORE@ are replaced by paths, and @'PROFCTL'@, @'PRIVATE'@ and @'STORE'@ by
 * the same as words of the shell.
 */
bool dropins_add_template(struct dropins *dropins, const char *path, enum dropin_kind kind,
                          const char *template, const struct store *store, prof_error *err);
bool dropins_add_text(struct dropins *dropins, const char *path, enum dropin_kind kind,
                      const char *text, prof_error *err);

/* Can be repeated. Refuses to replace a file that profctl did not write. */
bool dropins_install(const struct dropins *dropins, prof_error *err);
/* Also removes the folders that were made for them. Gives the number that were there. */
bool dropins_remove(const struct dropins *dropins, size_t *removed, prof_error *err);
void dropins_clear(struct dropins *dropins);

#endif
