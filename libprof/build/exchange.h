/* Reading and writing a compiler's own profile files: the part of a family that does it. */
#ifndef BUILD_EXCHANGE_H
#define BUILD_EXCHANGE_H

#include "base/strv.h"
#include "profile/profile.h"

struct compiler;

struct exchange_context {
    const struct compiler *compiler; /* of this family: the user's choice, or the likeliest */
    const char *root;                /* the source root, or NULL if nothing tells it */
    const char *records_dir;         /* the package's; see build/records.h. It may not exist. */
    const char *scratch_dir;
    /* The functions of the last instrumented build, with their idents; may be empty. */
    const struct profile *built;
    const struct warner *warner;
};

struct exchange {
    const char *format;          /* as --format names it */
    const char *usual_compiler;  /* a program's name */
    const char *data_files;      /* patterns, as for str_matches, of the files that hold counts */
    const char *companion_files; /* and of those that `read` looks for beside them */
    bool files_stand_alone;      /* each holds whole runs, and so is imported by itself */

    /*
     * Adds the files' counts to an empty profile; the caller gives it its origin. A file that is
     * damaged or absurd is left out, with "PATH: CAUSE" added to `rejects`, and is no failure.
     */
    bool (*read)(const struct exchange_context *context, const struct strv *paths,
                 struct profile *into, struct strv *rejects, prof_error *err);
    /* Writes the target, which is the compiler's, and may change it in doing so. */
    bool (*write)(const struct exchange_context *context, struct target *target, const char *path,
                  prof_error *err);
};

#endif
