/* Julia: a script, loaded before the user's, that reports on type inference at exit. */
#include <unistd.h>

#include "gcc-plugin/protocol.h"
#include "trace/record/probe.h"
#include "trace/record/tools.h"

/* The script would become part of what these write. */
#define LEAVE_ALONE_FLAGS                                                                          \
    "--output-* --code-coverage* --track-allocation* --trace-compile* --trace-dispatch* --lisp"

static const char *script_of(char *const *argv)
{
    for (argv++; *argv; argv++)
        if (str_matches(*argv, "[!-]*.jl"))
            return *argv;
    return NULL;
}

bool record_julia(struct recording *rec, const struct proc *proc, prof_error *err)
{
    const struct path hook = path_private("julia/load.jl");
    if (!args_match(proc->argv + 1, LEAVE_ALONE_FLAGS) && access(hook.s, R_OK) == 0 &&
        recording_open_parts(rec)) {
        strv_addf(&rec->flags, "--load=%s", hook.s);
        strv_addf(&rec->env, TRACE_PARTS_VARIABLE "=%s", rec->parts.s);
    }
    recording_allow_builds(rec);
    /* juliaup takes a channel such as +1.10 as its first argument. */
    if (!recording_run(rec, proc, proc->argv[1][0] == '+' ? 2 : 1, err))
        return false;
    recording_add_parts(rec, NULL);
    recording_add_call(rec, "Compile", proc->argv[0], script_of(proc->argv));
    return true;
}
