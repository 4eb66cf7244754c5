/* A compiler family is one table of functions. Nothing else tells the families apart. */
#ifndef TOOLCHAIN_TOOLCHAIN_H
#define TOOLCHAIN_TOOLCHAIN_H

#include "base/hash.h"
#include "base/proc.h"
#include "profile/file.h"
#include "toolchain/call.h"
#include "toolchain/exchange.h"
#include "toolchain/hazards.h"
#include "trace/record/record.h"

struct compiler {
    struct path path;            /* the real program, behind any launcher */
    const struct family *family; /* NULL if it belongs to none */
    unsigned major;
    uint64_t version; /* hash of its exact version */
    char target[128];
};

/* One source of a call, in our terms. */
struct job_source {
    const struct call_source *given;
    char *path;        /* relative to the source root */
    uint64_t key;      /* the profile's key for it */
    uint64_t text;     /* hash of the preprocessed text, without paths and line numbers */
    uint64_t context;  /* `text`, with the flags and the compiler's version */
    uint64_t input;    /* hash of exactly what the compiler proper reads; 0 if that is not known */
    struct strv files; /* every file that it includes, and itself, as the compiler spells them */
    struct hazards hazards;
};

/* One call that the wrapper is carrying out. */
struct job {
    const struct call *call;
    const struct compiler *compiler;
    const char *root;
    const char *dir;         /* where job_run runs the compiler; NULL for here */
    char *const *helper_env; /* and its changes to the environment, or NULL */
    const char *records_dir; /* see record/units.h */
    const char *session_dir; /* shared by the calls of this build */
    const char *scratch_dir; /* this call's alone */
    uint64_t package;        /* the package's ID */
    uint64_t unit;           /* names this compile's record; the same for the same compile */
    bool atomic;             /* counters are to be exact in threaded programs */
    VEC(struct job_source) sources;
    struct strv flags;  /* what the family adds to the end of the command line */
    struct strv env;    /* and its changes to the environment, as in struct proc */
    struct strv args;   /* unless empty, these replace the call's own arguments */
    VEC(uint64_t) used; /* match_id of each shape that the compiler was given */
    void *state;        /* the family's own, from `optimize` to `finish` */
};

/* What is known of a binary when its runs are translated to our keys. */
struct run_context {
    const char *records_dir; /* holds units/ and binaries/; see record/units.h */
    uint64_t binary;
    uint64_t runs, sum_max;
};

struct family {
    const char *name;         /* begins the names of its targets */
    const char *runtime_name; /* what the runtime hook and its run files call it */
    enum trace_compiler trace_kind;
    /* The macro that holds the major version. Families are tried in order. */
    const char *version_macro;
    /* Text in a linker's errors that shows instrumentation to be their cause. */
    const char *symbol_mark;
    /* The target whose counts serve any of its compilers that has none of its own; may be NULL. */
    const char *any_target;
    /* Fails, with the reason, for a version whose data we cannot read. */
    bool (*supports)(const struct compiler *compiler, prof_error *err);

    /* Adds the flags that instrument the job's sources. Also called for links without any. */
    bool (*instrument)(struct job *job, prof_error *err);
    /*
     * After that compile: completes its outputs, and lists each source's functions, with `ident`
     * and shapes, in `unit`. That is NULL if the same compile has been listed before.
     */
    bool (*describe)(struct job *job, struct target *unit, prof_error *err);
    /* After an instrumented link: whatever `resolve` must know of the binary, as rows. */
    bool (*describe_binary)(const struct job *job, struct buf *rows, prof_error *err);
    /* Checks a raw profile (store/run_file.h) against the records and adds it to `into`. */
    bool (*resolve)(const struct run_context *context, const struct target *raw,
                    struct profile *into, prof_error *err);

    /*
     * Hands the sources their part of the snapshot, and adds the flags for that. It adds none if
     * there is no usable data. Also called for links, which have no sources.
     */
    bool (*optimize)(struct job *job, const struct profile_file *snapshot, prof_error *err);
    /* After that compile, if it passed: fails if the compiler has ignored the profile. Optional. */
    bool (*check_taken)(const struct job *job, prof_error *err);
    /* After the compiler has run, or `optimize` has failed. Does nothing the second time. */
    void (*finish)(struct job *job);

    const struct exchange *exchange; /* for `import` and `export` */
};

/* Runs the compiler quietly on one source, with the call's options and `extra`. */
bool job_compile(const struct job *job, const struct job_source *source, const struct strv *extra,
                 struct buf *out, prof_error *err);
/* The same, collecting whatever `proc` asks for. */
bool job_run(const struct job *job, const struct job_source *source, const struct strv *extra,
             struct proc proc, prof_error *err);
void job_source_clear(struct job_source *source);

#endif
