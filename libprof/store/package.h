/* A package's record: where it is in its life, and which builds and binaries are its own. */
#ifndef STORE_PACKAGE_H
#define STORE_PACKAGE_H

#include "base/buf.h"
#include "base/vec.h"
#include "store/result.h"
#include "store/store.h"

/* What the last build was. The state that people see follows from this and the runs. */
enum package_phase { PHASE_PLAIN, PHASE_INSTRUMENTED, PHASE_OPTIMIZED, PHASE_SKIPPED };

struct package_build {
    uint64_t number; /* names its log */
    enum package_phase phase;
    char *root;
    bool finished; /* false while it runs, and after it has failed or been killed */
};

/* An instrumented binary of the last instrumented build. */
struct package_binary {
    uint64_t id;
    char *path;
    bool library;
    bool service;        /* its twin counts only in windows, as a library's does */
    uint64_t build_runs; /* how often its build ran it as a generator, which is no training */
};

/* A binary that a build with one_in has left without a twin. */
struct twinless_binary {
    char *path, *reason;
};

/* A function whose counts the last optimised build could not use. */
struct lost_function {
    char *source, *name;
    uint64_t count;
};

struct package {
    char *name, *dir;
    bool exists;     /* has a record on disk */
    uint64_t origin; /* under which this store exports the package's runs; 0 until it first does */
    uint32_t epoch;  /* how many times its counts have been halved */
    enum package_phase phase;
    /* These are never NULL. A build without a package manager has no manager and no version. */
    char *reason, *manager, *version, *instrumented_version;
    uint64_t instrumented_at;         /* seconds since the epoch */
    bool imported;                    /* a profile has been imported since then */
    double matched;                   /* NAN before the first optimised build */
    uint64_t snapshot, command;       /* hashes of what the last optimised build was given */
    VEC(struct package_build) builds; /* oldest first */
    VEC(struct package_binary) binaries;
    unsigned one_in;    /* above 1 only while it is instrumented by twins; see docs/training.md */
    bool optimized_too; /* the binaries that carry those were built with the profile */
    VEC(struct twinless_binary) twinless;
    VEC(struct lost_function) lost;
    struct build_result result; /* of the last build that succeeded */
    struct buf unknown_rows;    /* a later release's, which saving writes back */
    bool others_can_edit; /* a user other than this one and root may have written the record */
    /* The rest is for package managers. */
    struct strv recipe; /* KEY=VALUE: what the manager needs to repeat the last build */
    uint64_t stage;     /* names that build, wherever its binary package goes */
    uint64_t compiler;  /* hash of the default compiler's target when it was last instrumented */
    uint64_t unlisted_runs; /* of binaries that are not listed, at that time */
    bool barred;            /* this version failed to build under profctl, and built without */
};

/* A package without a record loads as a new one. Clear it after a failure too. */
bool package_load(const struct store *store, const char *name, struct package *package,
                  prof_error *err);
/* The same for a record outside the store. */
bool package_load_from(const char *dir, const char *name, struct package *package, prof_error *err);
/* Adds a record's text to a package that has loaded as a new one. Messages name no file. */
bool package_decode(const void *text, size_t len, struct package *package, prof_error *err);
void package_encode(const struct package *package, struct buf *out);
/* Callers hold the store's lock from loading to saving. */
bool package_save(struct package *package, prof_error *err);
void package_clear(struct package *package);
/* Replaces one of the package's texts with a copy. After a failure the old one stays. */
bool package_set_text(char **field, const char *text, prof_error *err);
void package_clear_binaries(struct package *package);
/* False when memory is short. */
bool package_add_twinless(struct package *package, const char *path, const char *reason);
void package_clear_twinless(struct package *package);
void package_clear_lost(struct package *package);

/* A file or folder in the package's folder. */
struct path package_path(const struct package *package, const char *name);
struct path package_log_path(const struct package *package, uint64_t number);
/* The newest build, or NULL. */
const struct package_build *package_last_build(const struct package *package);
/* Lists a new, unfinished build. It pushes out only older unfinished ones. */
bool package_add_build(struct package *package, enum package_phase phase, const char *root,
                       prof_error *err);
/* Marks the newest build as having succeeded, and forgets those that are no longer recent. */
void package_finish_build(struct package *package);

#endif
