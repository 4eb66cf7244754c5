/*
 * A toolchain is a driver, which reads a compiler's command line, a back end, which reads its
 * counters, and the flags that join the two. Unless it says otherwise, a function here that fails
 * fills in `err`, and leaves its arguments for the caller to clear.
 */
#ifndef TOOLCHAIN_TOOLCHAIN_H
#define TOOLCHAIN_TOOLCHAIN_H

#include "base/hash.h"
#include "base/proc.h"
#include "config/effort.h"
#include "profile/file.h"
#include "toolchain/call.h"
#include "toolchain/exchange.h"
#include "toolchain/hazards.h"
#include "toolchain/tuning.h"
#include "trace/record/record.h"

struct compiler {
    struct path path;                  /* the real program, behind any launcher */
    const struct toolchain *toolchain; /* NULL if it belongs to none */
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
    const char *dir;         /* where cc_run runs the compiler; NULL for here */
    char *const *helper_env; /* and its changes to the environment, or NULL */
    const char *records_dir; /* see record/units.h */
    const char *session_dir; /* shared by the calls of this build */
    const char *scratch_dir; /* this call's alone */
    uint64_t package;        /* the package's ID */
    uint64_t unit;           /* names this compile's record; the same for the same compile */
    bool atomic;             /* counters are to be exact in threaded programs */
    VEC(struct job_source) sources;
    struct strv flags;  /* what the toolchain adds to the end of the command line */
    struct strv env;    /* and its changes to the environment, as in struct proc */
    struct strv args;   /* unless empty, these replace the call's own arguments */
    VEC(uint64_t) used; /* match_id of each shape that the compiler was given */
    bool is_hot;        /* the counts of some source are among the largest of its binary */
    void *state;        /* the toolchain's own, from `optimize` to `finish` */
};

/* What is known of a binary when its runs are translated to our keys. */
struct run_context {
    const char *records_dir; /* holds units/ and binaries/; see record/units.h */
    uint64_t binary;
    uint64_t runs, sum_max;
};

/* How the name of a target ends, such as "-x86_64-linux-gnu". A vendor changes nothing. */
struct path abi_of_triple(const char *triple);
void job_source_clear(struct job_source *source);
/* A job in the same surroundings for a variant of the call. It has no sources and no additions. */
struct job job_for_call(const struct job *job, const struct call *call);
/* Frees what a toolchain has added to the job. */
void job_clear_additions(struct job *job);

struct driver {
    bool (*is_program)(const char *name); /* whether a build would call the compiler so */
    /* Appends what the program says of itself. */
    bool (*ask)(const char *path, const struct strv *abi, struct buf *answer, prof_error *err);
    /* Completes `compiler` from that answer; false if it is not of `compiler->toolchain`. */
    bool (*recognize)(const char *answer, const struct strv *abi, struct compiler *compiler);
    /* `args` ends in NULL. Fails only for lack of memory and over a response file. */
    bool (*parse)(char *const *args, struct call *call, prof_error *err);
    /* Fills in the source's `text`, `context`, `input`, `files` and `hazards`. */
    bool (*fingerprint)(const struct job *job, struct job_source *source, prof_error *err);
    /* Compiles one of the sources again, as the build asked, to another file. */
    bool (*compile)(const struct job *job, const struct job_source *source, const char *output,
                    prof_error *err);
    const char *const *variables; /* those of the environment that it reads; NULL-terminated */
    bool makes_twins;             /* a call may be run twice, and a link given its objects' twins */
    const char *const *named_by;  /* and those that tell a build which compiler to run */
    const char *linker_prefix;    /* makes an option of a C compiler's link one of its own */

    /* The rest is optional. This rewrites the arguments of every attempt, with a profile or not. */
    void (*adapt)(struct call *call, const char *session_dir, enum effort effort);
    /* The arguments of a call's twin, if that must keep its outputs, by name, below `dir`. */
    void (*twin_arguments)(const struct call *call, const char *dir, struct strv *args);
    /* If all its programs can print backtraces: patterns of the symbols of those that do unasked.
     */
    const char *backtrace_symbols;
    /*
     * Whether a build tool asks for the compiler's version, and will rebuild everything if that has
     * changed; and the NAME=VALUE that makes it ask in every run.
     */
    bool (*is_version_query)(char *const *args);
    const char *ask_anew;
};

struct lending;
struct sink;

struct backend {
    const char *name;        /* what the runtime and its run files call it */
    unsigned oldest, newest; /* the majors whose counters it can read */
    const char *symbol_mark; /* text in a linker's errors that shows counters to be their cause */
    const char *library;     /* the compiler's own, which instrumented code needs; may be NULL */
    /*
     * Its sources in hooks/runtime, without suffix and NULL-terminated. A link with the package's
     * own profiled objects gets `objects_beside`.
     */
    const char *const *objects, *const *objects_beside;
    /* Optional: what follows the runtime in a link, and in a partial link for a static library. */
    void (*add_link_flags)(bool own_profile, bool explicit_libc, struct strv *flags);
    void (*add_embed_flags)(struct strv *flags);
    bool (*is_instrumented)(const void *data, size_t len);
    void (*walk)(struct sink *sink, uint64_t root); /* in another process; see runtime/walk.h */
    /* Optional. After an instrumented link: whatever `resolve` must know of the binary, as rows. */
    bool (*describe_binary)(const struct job *job, struct buf *rows, prof_error *err);
    /* Checks a raw profile (store/run_file.h) against the records and adds it to `into`. */
    bool (*resolve)(const struct run_context *context, const struct target *raw,
                    struct profile *into, prof_error *err);
};

struct toolchain {
    const char *name, *title; /* as the names of its targets begin; as people write it */
    const struct driver *driver;
    const struct backend *backend;
    const char *ident;         /* text by which its compilers sign an object; may be NULL */
    const char *version_label; /* under which the driver's answer gives the major version */
    /* The target whose counts serve any of its compilers that has none of its own; may be NULL. */
    const char *any_target;
    trace_recorder *trace;           /* NULL if its compilers tell nothing of their time */
    const struct tuning *tuning;     /* NULL if the wrapper is to add nothing for an effort */
    const struct lending *lending;   /* NULL if its profile cannot go through ccache or distcc */
    const struct exchange *exchange; /* for `import` and `export`; may be NULL */

    /* Adds the flags that instrument the job's sources. Also called for links without any. */
    bool (*instrument)(struct job *job, prof_error *err);
    /*
     * After that compile: completes its outputs, and lists each source's functions, with `ident`
     * and shapes, in `unit`. That is NULL if the same compile has been listed before.
     */
    bool (*describe)(struct job *job, struct target *unit, prof_error *err);

    /*
     * Hands the sources their part of the snapshot, and adds the flags for that. It adds none if
     * there is no usable data. Also called for links, which have no sources.
     */
    bool (*optimize)(struct job *job, const struct profile_file *snapshot, prof_error *err);
    /* Optional, in place of `tuning`: adds flags, and gives the effort reached. `why` may say why.
     */
    enum effort (*raise_effort)(struct job *job, enum effort wanted, prof_error *why);
    /* After that compile, if it passed: fails if the compiler has ignored the profile. Optional. */
    bool (*check_taken)(const struct job *job, prof_error *err);
    /* After the compiler has run, or `optimize` has failed. Does nothing the second time. */
    void (*finish)(struct job *job);
};

#endif
