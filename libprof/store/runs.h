/*
 * The files below runs/. Any user may have put anything there, so nothing here follows a link,
 * opens a special file, trusts a name or waits for long. Callers hold the store's lock.
 */
#ifndef STORE_RUNS_H
#define STORE_RUNS_H

#include <sys/types.h>

#include "base/buf.h"
#include "store/run_file.h"
#include "store/store.h"

struct stored_run {
    char *path;        /* FOLDER/NAME, relative to runs/ */
    char *binary_name; /* these two are as the file tells them */
    char *package_name;
    uint64_t package;
    struct origin origin;
    uint64_t torn;
    bool repeated; /* a copy of the file before it */
    bool in_use;   /* run_seal found it to be a table that a running program may add to */
};

struct run_list {
    VEC(struct stored_run) files; /* by package */
    struct strv rejects;          /* "PATH: CAUSE" for each file that is not a run file */
    struct strv reject_paths;     /* those files, relative to runs/ */
    struct strv leftovers;        /* of writers that were killed long ago, or that saved nothing */
    struct strv empty_tables;     /* no run has been saved to them yet */
    size_t hidden;                /* folders and files that this user may not read */
    size_t ignored;               /* folders of users whose runs do not count */
};

/* The files of one package. */
struct run_span {
    struct stored_run *at;
    size_t len;
};

/* Takes the store's lock and scans. Only after a success is there anything for runs_close to do. */
bool runs_open(struct store *store, struct run_list *list, prof_error *err);
void runs_close(struct store *store, struct run_list *list);
/* For a caller that holds the lock. Clear the list after a failure too. */
bool runs_scan(const struct store *store, struct run_list *list, prof_error *err);
/* Tells the store's warner of rejects, and of what is hidden. */
void runs_warn(const struct store *store, const struct run_list *list);
struct run_span runs_of_package(const struct run_list *list, const char *name);
void runs_clear(struct run_list *list);

struct path run_full_path(const struct store *store, const char *path);
/* `content` must be empty. A table comes as the run file that it stands for. */
bool run_read(const struct store *store, const char *path, struct buf *content, prof_error *err);
/* Takes the file away from its writers, for good, and renames it. Fails if one holds on to it. */
bool run_seal(struct store *store, struct stored_run *file, prof_error *err);
/* Returns once the removal is on disk. */
bool run_remove(const struct store *store, const char *path, prof_error *err);

#endif
