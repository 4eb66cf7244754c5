/* Where a package is in its life. Reads no counters, so that a whole system answers quickly. */
#ifndef PACKAGE_STATUS_H
#define PACKAGE_STATUS_H

#include "store/package.h"
#include "store/runs.h"
#include "system/system.h"

enum package_state {
    STATE_PLAIN, /* known, but with neither counters nor a profile */
    STATE_INSTRUMENTED,
    STATE_READY,
    STATE_OPTIMIZED,
    STATE_STALE,
    STATE_SKIPPED,
};
const char *state_name(enum package_state state);

/* The paths belong to the package or to the run list. */
struct binary_status {
    uint64_t id;
    const char *path;
    bool library;
    uint64_t runs;
    uint64_t build_runs; /* those of them that its build made of it as a generator */
};

struct package_status {
    enum package_state state;
    VEC(struct binary_status) binaries;
    uint64_t runs;          /* of all binaries, past and present, and imported ones */
    uint64_t unlisted_runs; /* those of them that no listed binary made */
    uint64_t build_runs;    /* those of them that are no training */
    uint64_t sequence;      /* grows whenever counts arrive */
    bool has_data;
    size_t waiting; /* binaries that keep it from being ready */
    uint64_t days;  /* since it was instrumented */
    /* A file in the package's tree whose optimised or instrumented code a plain build replaced. */
    struct path rebuilt;
    bool overdue;    /* instrumented for longer than max_instrumented_days */
    bool is_planned; /* the adaptive mode is training it; false until the caller says */
    struct installation installed; /* unknown until the caller asks, which takes a program's run */
};

/* `files` are the package's own, from a scan under the same lock. */
bool status_of(const struct store *store, const struct package *package, struct run_span files,
               struct package_status *status, prof_error *err);
/* The same, after a scan of its own; `binaries` is left empty. */
bool status_scan(struct store *store, const struct package *package, struct package_status *status,
                 prof_error *err);
void status_clear(struct package_status *status);

/* The sorted names of the packages with a record, and of those that only have runs here. */
bool status_names(const struct store *store, const struct run_list *list, struct strv *names,
                  prof_error *err);

#endif
