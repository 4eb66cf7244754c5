/*
 * Recording where a build's time goes. Each call of a compiler or tool leaves one compressed Chrome
 * trace in the build's scratch folder, and the store keeps the last few such folders of a package.
 */
#ifndef TRACE_RECORD_RECORD_H
#define TRACE_RECORD_RECORD_H

#include "base/path.h"
#include "base/proc.h"

/* Each level includes those before it. */
enum trace_level {
    TRACE_OFF,
    TRACE_SPANS,       /* one span per call */
    TRACE_DETAIL,      /* the default: what happens inside the compiler */
    TRACE_TIME_REPORT, /* -ftime-report for a GCC that has no plugin */
    TRACE_FINE,        /* even the shortest spans */
};

#define TRACE_LEVEL_NAMES "off, spans, detail, time-report or fine"
bool trace_level_parse(const char *name, enum trace_level *level);

/* What all the calls of one build share. */
struct trace_build {
    const char *dir;       /* the scratch folder for traces: absolute, existing and writable */
    const char *cache_dir; /* a lasting folder for GCC plugins, made on demand; may be "" */
    enum trace_level level;
    const char *root; /* files below this folder are named relative to it; may be NULL */
};

struct traced_call;
struct trace_call;
/* Runs a compiler so that it tells where its time goes, and adds that to `traced`. */
typedef bool trace_recorder(struct traced_call *traced, const struct trace_call *call);
trace_recorder record_gcc, record_clang;

struct trace_call {
    const char *tool;       /* the path of the real compiler */
    trace_recorder *detail; /* NULL for the span of the call alone */
    unsigned major;
    bool compiles, links;
    char *const *args;    /* after the compiler's name, with response files expanded */
    char *const *sources; /* may be NULL; both lists end in NULL */
    const char *output;   /* the operand of -o, or NULL */
    bool cached;          /* goes through ccache or the like, which detail would defeat */
};

/*
 * proc_run, traced. Flags go at the end of proc->argv, which may start with a launcher. Trouble
 * with tracing never fails the call.
 */
bool trace_run(const struct trace_build *build, const struct trace_call *call,
               const struct proc *proc, struct proc_result *result, prof_error *err);

/* Whether this process is one step of a traced call, such as the assembler that GHC runs. */
bool trace_is_inside_call(void);

/* Whether trace_run_tool knows a program of this name: ghc, julia, opt-14, ld.lld and so on. */
bool trace_wraps_tool(const char *name);
/* Runs `program` with `argv`, whose first word is a name or path that trace_wraps_tool accepts. */
bool trace_run_tool(const struct trace_build *build, const char *program, char *const *argv,
                    struct proc_result *result, prof_error *err);

/*
 * Copies a finished build's traces into a package's `traces_dir`, and removes all but the last
 * `keep` builds there. A build that compiled nothing changes nothing.
 */
bool trace_store_keep(const char *scratch_dir, const char *traces_dir, unsigned keep,
                      prof_error *err);
/* The folder of the latest build (`age` 0) or of an earlier one. */
bool trace_store_find(const char *traces_dir, unsigned age, struct path *out, prof_error *err);

#endif
