/* Running a build in a source tree, for the commands that take one. */
#ifndef TREE_BUILD_H
#define TREE_BUILD_H

#include "profile/profile.h"
#include "store/package.h"
#include "wrapper/session.h"

struct tree_request {
    const char *package; /* NULL: the root's name */
    const char *root;    /* NULL: the current folder */
    enum build_mode mode;
    char *const *command;
    const char *clean;             /* a shell command that runs first, or NULL */
    const struct profile *profile; /* to optimise with, instead of the store's */
    bool force;                    /* optimise a package that is not ready */
    bool trains;                   /* adds to the last build, even one that deleted its tree */
    bool atomic;                   /* overrides the `counters` setting */
    unsigned one_in;               /* overrides that setting, unless 0 */
    enum trace_level trace_level;  /* overrides that setting, unless TRACE_OFF */
    bool warns_if_thin;            /* of a profile with too few runs to be typical */
    enum effort effort;            /* overrides that setting, unless EFFORT_NONE */
    bool out_to_stderr;
};

struct tree_result {
    int status;             /* the build's own */
    struct package package; /* as recorded afterwards */
    bool continued;         /* it added to the build before it */
    /* Counted over this command alone. */
    size_t probes, compiles, treated, untouched, retried, links;
    struct path reason;       /* why the first of the untouched and retried compiles was so */
    struct path shortfall;    /* what the first call that got only part of its due lacks */
    struct strv outputs;      /* of the whole build */
    struct strv left_plain;   /* objects from a build without profctl that were linked in */
    struct strv unseen;       /* objects linked in that this build compiled past the wrapper */
    struct strv instrumented; /* outputs of an optimised build that still hold counters */
    struct strv passed_over;  /* older binaries with counters, which it did not make again */
    struct path replaced;     /* an output that a plain build has replaced, and that still is */
};

struct path tree_package_name(const struct store *store, const struct tree_request *request);
/* A build that fails is no error: see `status`. Clear the result in either case. */
bool tree_build(struct store *store, const struct tree_request *request, struct tree_result *result,
                prof_error *err);
void tree_result_clear(struct tree_result *result);

#endif
