/* profctl-cc: stands in for compilers. Outside a profctl build it simply runs the real one. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/registry/registry.h"
#include "wrapper/intercept.h"
#include "wrapper/linker.h"
#include "wrapper/wrap.h"

/* Ends the loop with a tool that is a script which looks for its own name on PATH. */
#define RUNNING_TOOL_VARIABLE "PROFCTL_RUNNING_TOOL"

enum { NOT_FOUND = 127 };

static int run_untouched(struct command *command)
{
    command_leave_session();
    strv_extend(&command->front, command->args);
    if (!command->front.failed)
        execvp(command->front.at[0], command->front.at);
    fprintf(stderr, "profctl-cc: %s: %s\n", command->program.s, strerror(errno));
    return NOT_FOUND;
}

static bool run_tool(const struct session *session, const struct command *command, char **argv,
                     struct proc_result *ended)
{
    const struct path traces = session_traces(session);
    const struct trace_build build = {traces.s, session->cache_dir.s, session->trace_level,
                                      session->root.s};
    argv[0] = command->called.at[0];
    setenv(RUNNING_TOOL_VARIABLE, command->program.s, 1);
    return trace_run_tool(&build, command->program.s, argv, ended, NULL);
}

static bool wants_colour(void)
{
    const char *term = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && term && !str_eq(term, "dumb") && !(refusal && *refusal);
}

static bool run_in_session(const char *dir, const struct command *command, char **argv,
                           struct wrap_result *result)
{
    struct session session;
    const char *name = path_base(command->program.s);
    if (!*dir || !session_read(dir, &session, NULL))
        return false;
    if (is_compiler_name(name)) {
        command_leave_session();
        const struct path linker =
            session.mode == MODE_INSTRUMENT ? linker_answer(command) : (struct path){""};
        if (*linker.s) {
            result->ended.status = puts(linker.s) == EOF;
            return true;
        }
        /* GHC loads C objects into itself, where no runtime for counters is. */
        return !trace_is_inside_call() && wrap_call(&session, command, wants_colour(), result);
    }
    if (is_linker_name(name) && session.mode == MODE_INSTRUMENT) {
        command_leave_session();
        return linker_run(&session, command, result);
    }
    /* Any other tool stays in the session: GHC runs opt and llc, and a Julia script may run a
     * build. */
    const char *running = getenv(RUNNING_TOOL_VARIABLE);
    return trace_wraps_tool(name) && !(running && str_eq(running, command->program.s)) &&
           run_tool(&session, command, argv, &result->ended);
}

int main(int argc, char **argv)
{
    if (argc < 1 || str_eq(path_base(argv[0]), "profctl-cc")) {
        fputs("profctl-cc is run by profctl, under the names of compilers\n", stderr);
        return 2;
    }
    const char *variable = getenv(SESSION_VARIABLE);
    const struct path session_dir = path_of("%s", variable ? variable : "");

    struct command command;
    struct wrap_result result = {.ended.status = NOT_FOUND};
    prof_error err;
    if (!command_resolve(argv, &command, &err))
        fprintf(stderr, "profctl-cc: %s\n", err.message);
    else if (!run_in_session(session_dir.s, &command, argv, &result))
        result.ended.status = run_untouched(&command);
    fs_write_all(STDERR_FILENO, result.errors.data, result.errors.len);
    buf_free(&result.errors);
    command_clear(&command);
    if (result.ended.signal) {
        signal(result.ended.signal, SIG_DFL);
        raise(result.ended.signal);
    }
    return result.ended.status;
}
