/* The files that hook a package manager. In all of them, a line that starts with # is a comment. */
#ifndef MANAGER_DROPINS_H
#define MANAGER_DROPINS_H

#include "base/buf.h"
#include "base/vec.h"

enum dropin_kind {
    DROPIN_FILE,
    DROPIN_PROGRAM,
    DROPIN_LINES,       /* added to a file that may hold lines of the user's too */
    DROPIN_FIRST_LINES, /* the same, but before the user's, which can then override them */
};

struct dropin {
    char *path;
    enum dropin_kind kind;
    struct buf content;
};

/* Starts zeroed but for `store`. A failure to add a file is kept in `error`, to be checked once. */
struct dropins {
    const char *store;
    prof_error error;
    VEC(struct dropin) files;
};

/*
 * `template` names a file in PREFIX/lib/profctl. In its text, @PROFCTL@ (this program), @PRIVATE@
 * (that folder) and @STORE@ are replaced by paths, and @'PROFCTL'@, @'PRIVATE'@ and @'STORE'@ by
 * the same as words of the shell.
 */
void dropins_add_template(struct dropins *dropins, const char *path, enum dropin_kind kind,
                          const char *template);
void dropins_add_text(struct dropins *dropins, const char *path, enum dropin_kind kind,
                      const char *text);

/* Can be repeated. Refuses to replace a file that profctl did not write. */
bool dropins_install(const struct dropins *dropins, prof_error *err);
/* Also removes the folders that were made for them. Gives the number that were there. */
bool dropins_remove(const struct dropins *dropins, size_t *removed, prof_error *err);
void dropins_clear(struct dropins *dropins);

#endif
