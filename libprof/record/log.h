/* The log of a build: every compiler call, exactly as it was made, and what became of it. */
#ifndef RECORD_LOG_H
#define RECORD_LOG_H

#include "base/strv.h"
#include "base/vec.h"
#include "config/effort.h"

enum outcome {
    OUTCOME_PLAIN, /* nothing to add: no profile work was asked for, or there is no data */
    OUTCOME_INSTRUMENTED,
    OUTCOME_OPTIMIZED,
    OUTCOME_UNTOUCHED, /* passed through, for the reason given */
    OUTCOME_RETRIED,   /* failed with our flags, and passed without */
    OUTCOME_FAILED,
    OUTCOME_PROBE,
};
const char *outcome_name(enum outcome outcome);

struct logged_source {
    char *path;
    uint64_t key, text, context;
    uint64_t digest; /* a hash of its object as compiled with our flags; 0 if there is none */
    uint64_t input;  /* see struct job_source */
};

/* A file, by its absolute path, and the file_digest of what was written to it. */
struct written_file {
    char *path;
    uint64_t digest;
};
typedef VEC(struct written_file) written_files;

struct logged_call {
    enum outcome outcome;
    char *dir, *reason, *target;
    char *compiler;          /* the program behind any launcher; NULL in older logs */
    struct strv environment; /* see repeat_record_environment */
    struct strv argv;        /* the compiler and its arguments */
    struct strv expanded;    /* the arguments with response files expanded, if there were any */
    struct strv added;       /* our flags */
    VEC(struct logged_source) sources;
    struct strv objects, inputs; /* absolute paths: what it compiled to, and what it linked */
    struct strv early, inlines;  /* see hazards.h; only log_read_names reads them back */
    char *binary;                /* the absolute path of what it linked, or NULL */
    uint64_t binary_id;          /* 0 unless that is instrumented */
    bool shared;
    bool service;        /* its twin counts only in windows */
    char *no_twin;       /* why the binary got no twin in a build with twins, or NULL */
    enum effort effort;  /* of an optimised call. At EFFORT_MAX a compile has left bytecode */
    char *held_back;     /* why that is less than was asked for, or NULL */
    written_files wrote; /* its objects and binary; empty in older logs */
    uint64_t unit;       /* 0 unless its sources are instrumented */
};

/* While one profctl command ran. Times are microseconds since the epoch. */
struct build_period {
    uint64_t began, ended;
};

struct build_log {
    VEC(struct logged_call) calls;
    VEC(struct build_period) periods;
    written_files made; /* what other tools made of the calls' outputs; see log_append_made */
};

/* A hash of a regular file's content; 0 if it cannot be read. */
uint64_t file_digest(const char *path);
/* Adds the file as it is now. False if it cannot be read, or memory is short. */
bool written_files_add(written_files *files, const char *path);
void written_files_free(written_files *files);

/* A log begins with a period, and may be continued with more. Each append is one write. */
bool log_begin_period(const char *path, prof_error *err);
bool log_end_period(const char *path, prof_error *err);
bool log_append(const char *path, const struct logged_call *call, prof_error *err);
/* Records files that the build wrote with no compiler call: archives, stripped or repaired files.
 */
bool log_append_made(const char *path, const written_files *files, prof_error *err);
/* Adds to `log`, which the caller clears, also after a failure. A missing file adds nothing. */
bool log_read(const char *path, struct build_log *log, prof_error *err);
/* Whether the build was running at this time; a killed one is taken to be running still. */
bool log_covers(const struct build_log *log, uint64_t time_us);
/* Adds every call's "objects", "early" or "inlines", sorted. Far quicker than reading the log. */
void log_read_names(const char *path, const char *kind, struct strv *names);
/* The compiler and its arguments, with response files expanded. */
const struct strv *logged_words(const struct logged_call *call);
/* Whether the entry takes back an earlier one, whose objects were compiled again for a link. */
bool logged_call_is_undo(const struct logged_call *call);
void logged_call_clear(struct logged_call *call);
void log_clear(struct build_log *log);

#endif
