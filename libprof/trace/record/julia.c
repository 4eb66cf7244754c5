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

bool record_julia(struct traced_call *traced)
{
    const struct path hook = path_private("julia/load.jl");
    if (!args_match(traced->proc.argv + 1, LEAVE_ALONE_FLAGS) && access(hook.s, R_OK) == 0 &&
        traced_open_parts(traced)) {
        strv_addf(&traced->flags, "--load=%s", hook.s);
        strv_addf(&traced->env, TRACE_PARTS_VARIABLE "=%s", traced->parts.s);
    }
    traced_allow_builds(traced);
    /* juliaup takes a channel such as +1.10 as its first argument. */
    if (!traced_run(traced, traced->proc.argv[1][0] == '+' ? 2 : 1))
        return false;
    traced_add_parts(traced, NULL);
    traced_add_call(traced, "Compile", traced->proc.argv[0], script_of(traced->proc.argv));
    return true;
}
