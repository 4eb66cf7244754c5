/* One call on its way to becoming a trace: what is added to the command, and what comes back. */
#ifndef TRACE_RECORD_TRACED_CALL_H
#define TRACE_RECORD_TRACED_CALL_H

#include "base/strv.h"
#include "trace/record/record.h"
#include "trace/trace.h"

/* Tells the calls that a traced call makes where their traces go; if empty, that they have none. */
#define TRACE_PARENT_VARIABLE "PROFCTL_TRACE_PARENT"

struct traced_call {
    const struct trace_build *build;
    struct proc proc;       /* the command as the build gave it */
    prof_error *err;        /* gets the cause if that cannot be started */
    struct strv flags, env; /* to add to the command */
    /* Tools leave their own traces in this folder; "" until traced_open_parts. */
    struct path parts;
    /* The parts folder of the traced call that started this one, such as GHC's for opt; or NULL. */
    const char *parent;
    struct proc_result result;
    struct trace trace;
    uint32_t thread; /* that of the call's own span */
};

/* False inside a call that wants no detail; then there is nothing to end. */
bool traced_begin(struct traced_call *traced, const struct trace_build *build,
                  const struct proc *proc, prof_error *err);
/* False if the level asks for no detail, or if a tool might be unable to write it. */
bool traced_open_parts(struct traced_call *traced);
/* For a command that may run whole builds: the calls that it makes stand on their own. */
void traced_allow_builds(struct traced_call *traced);
struct path traced_part(const struct traced_call *traced, const char *name);
/* In microseconds: the shortest span worth keeping. */
unsigned traced_granularity(const struct traced_call *traced);

#define FLAGS_AT_END SIZE_MAX
/* Runs the command, with the flags put before its word number `flags_at`. */
bool traced_run(struct traced_call *traced, size_t flags_at);

/* Calls `take` for each readable JSON trace in the parts folder, earliest first. */
void traced_each_part(struct traced_call *traced,
                      void (*take)(struct traced_call *, struct trace *part, void *context),
                      void *context);
/* How far a part's spans must move to lie on the call's timeline, in nanoseconds. */
int64_t traced_shift(const struct traced_call *traced, const struct trace *part);
/* Adds all parts. Where they come from a compiler, `sources` (or NULL) names them in order. */
void traced_add_parts(struct traced_call *traced, char *const *sources);

/* Adds the span of the call as a whole, which must come last. NULL on failure. */
struct trace_span *traced_add_call(struct traced_call *traced, const char *name, const char *tool,
                                   const char *file);
/* Files the trace if it has spans, and frees everything. */
void traced_end(struct traced_call *traced);

#endif
