/* One call on its way to becoming a trace: what is added to the command, and what comes back. */
#ifndef TRACE_RECORD_RECORDING_H
#define TRACE_RECORD_RECORDING_H

#include "base/strv.h"
#include "trace/record/record.h"
#include "trace/trace.h"

/* Tells the calls that a traced call makes where their traces go; if empty, that they have none. */
#define TRACE_PARENT_VARIABLE "PROFCTL_TRACE_PARENT"

struct recording {
    const struct trace_build *build;
    struct strv flags, env; /* to add to the command */
    /* Tools leave their own traces in this folder; "" until recording_open_parts. */
    struct path parts;
    /* The parts folder of the traced call that started this one, such as GHC's for opt; or NULL. */
    const char *parent;
    struct proc_result result;
    struct trace trace;
    uint32_t thread; /* that of the call's own span */
};

/* False inside a call that wants no detail; then there is nothing to end. */
bool recording_begin(struct recording *rec, const struct trace_build *build);
/* False if the level asks for no detail, or if a tool might be unable to write it. */
bool recording_open_parts(struct recording *rec);
/* For a command that may run whole builds: the calls that it makes stand on their own. */
void recording_allow_builds(struct recording *rec);
struct path recording_part(const struct recording *rec, const char *name);
/* In microseconds: the shortest span worth keeping. */
unsigned recording_granularity(const struct recording *rec);

#define FLAGS_AT_END SIZE_MAX
/* Runs the command, with the flags put before its word number `flags_at`. */
bool recording_run(struct recording *rec, const struct proc *proc, size_t flags_at,
                   prof_error *err);

/* Calls `take` for each readable JSON trace in the parts folder, earliest first. */
void recording_each_part(struct recording *rec,
                         void (*take)(struct recording *, struct trace *part, void *context),
                         void *context);
/* How far a part's spans must move to lie on the call's timeline, in nanoseconds. */
int64_t recording_shift(const struct recording *rec, const struct trace *part);
/* Adds all parts. Where they come from a compiler, `sources` (or NULL) names them in order. */
void recording_add_parts(struct recording *rec, char *const *sources);

/* Adds the span of the call as a whole, which must come last. NULL on failure. */
struct trace_span *recording_add_call(struct recording *rec, const char *name, const char *tool,
                                      const char *file);
/* Files the trace if it has spans, and frees everything. */
void recording_end(struct recording *rec);

#endif
