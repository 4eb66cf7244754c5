/* Reading and writing a compiler's own profile files: the part of a toolchain that does it. */
#ifndef TOOLCHAIN_EXCHANGE_H
#define TOOLCHAIN_EXCHANGE_H

#include "profile/profile.h"
#include "record/log.h"

struct compiler;

struct exchange_context {
    const struct compiler *compiler; /* the likeliest of the toolchain; NULL if there is none */
    const char *root;                /* the source root, or NULL if nothing tells it */
    const char *scratch_dir;
    const struct warner *warner;

    /* The package's last instrumented build, which may be empty. */
    const struct build_log *log;
    const char *records_dir; /* see record/units.h */

    /* For `read` alone. */
    const struct profile *known; /* the functions of that build */
    const char *folder;          /* absolute; the files were found below it. May be NULL. */
    bool unpacked;               /* it stands for an archive */
};

struct exchange {
    const char *format;          /* as --format names it */
    const char *data_files;      /* patterns, as for str_matches, of the files that hold counts */
    const char *companion_files; /* and of those that `read` looks for beside them */
    bool files_stand_alone;      /* each holds whole runs, and so is imported by itself */

    bool (*has_magic)(const void *data, size_t len);
    /*
     * Adds the files' counts to an empty profile; the caller gives it its origin. A file that is
     * damaged or absurd is left out, with "PATH: CAUSE" added to `rejects`, and is no failure.
     */
    bool (*read)(const struct exchange_context *context, const struct strv *paths,
                 struct profile *into, struct strv *rejects, prof_error *err);
    /* Writes a target of the toolchain, and may change it in doing so. */
    bool (*write)(const struct exchange_context *context, struct target *target, const char *path,
                  prof_error *err);
};

#endif
