/* profctl-cc: stands in for compilers. Outside a profctl build it simply runs the real one. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/vec.h"
#include "catch/protocol.h"
#include "toolchain/registry/registry.h"
#include "wrapper/catcher.h"
#include "wrapper/intercept.h"
#include "wrapper/linker.h"
#include "wrapper/signature.h"
#include "wrapper/wrap.h"

/* Ends the loop with a tool that is a script which looks for its own name on PATH. */
#define RUNNING_TOOL_VARIABLE "PROFCTL_RUNNING_TOOL"

enum { NOT_FOUND = 127 };

static int run_as_it_is(struct command *command)
{
    vec_each (variable, &command->side_outputs)
        putenv(*variable);
    strv_extend(&command->front, command->args);
    if (!command->front.failed)
        execvp(command->front.at[0], command->front.at);
    fprintf(stderr, "profctl-cc: %s: %s\n", command->program.s, strerror(errno));
    return NOT_FOUND;
}

static int run_untouched(struct command *command)
{
    command_leave_session(command);
    return run_as_it_is(command);
}

/* The linker that it runs still has to be seen, in case its objects have counters. */
static int run_own_compiler(const struct session *session, struct command *command)
{
    catcher_leave();
    if (getenv("PATH"))
        setenv("PATH", path_of("%s" CATCH_SPARE_LINKS ":%s", session->dir.s, getenv("PATH")).s, 1);
    return run_as_it_is(command);
}

/*
 * Bear has recorded the build's command by now. Its library would add ours to the compilation
 * database, and puts itself back into the environment of whatever the C library starts.
 */
static void restart_without_bear(char **argv)
{
    char *preload = getenv("LD_PRELOAD");
    if (!preload || !strstr(preload, "bear/libe"))
        return;
    library_list_remove(preload, "bear/libe");
    syscall(SYS_execve, path_private("profctl-cc").s, argv, environ);
}

static bool run_tool(const struct session *session, const struct command *command,
                     struct proc_result *ended)
{
    const struct path traces = session_traces(session);
    const struct trace_build build = {traces.s, session->cache_dir.s, session->trace_level,
                                      session->root.s};
    char **argv = (char **)command->args - 1;
    argv[0] = command->called.at[0];
    setenv(RUNNING_TOOL_VARIABLE, command->program.s, 1);
    return trace_run_tool(&build, command->program.s, argv, ended, NULL);
}

static bool answer_signed(const struct session *session, const struct command *command,
                          struct proc_result *ended)
{
    const struct path line = signature_for(session, command);
    char *const argv[] = {(char *)command->program.s, command->args[0], NULL};
    if (!*line.s || !proc_run(&(struct proc){.argv = argv}, ended, NULL))
        return false;
    if (ended->status == 0)
        ended->status = puts(line.s) == EOF;
    return true;
}

static bool wants_colour(void)
{
    const char *term = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && term && !str_eq(term, "dumb") && !(refusal && *refusal);
}

static bool run_in_session(const char *dir, struct command *command, char **argv,
                           struct wrap_result *result)
{
    struct session session;
    const char *name = path_base(command->program.s);
    if (!*dir || !session_read(dir, &session, NULL))
        return false;
    if (command->caught && compiler_is_being_built(&session, command->program.s)) {
        result->ended.status = run_own_compiler(&session, command);
        return true;
    }
    if (is_compiler_name(name)) {
        restart_without_bear(argv);
        const struct path first_linker = path_find_program("ld");
        const bool linker_is_link = intercept_unwrap(first_linker.s) != first_linker.s;
        command_leave_session(command);
        const struct path linker = linker_is_link ? linker_answer(command) : (struct path){""};
        if (*linker.s) {
            result->ended.status = puts(linker.s) == EOF;
            return true;
        }
        if (answer_signed(&session, command, &result->ended))
            return true;
        /* GHC loads C objects into itself, where no runtime for counters is. */
        return !trace_is_inside_call() && wrap_call(&session, command, wants_colour(), result);
    }
    if (is_linker_name(name) && session.mode == MODE_INSTRUMENT) {
        command_leave_session(command);
        return linker_run(&session, command, result);
    }
    /* Any other tool stays in the session: GHC runs opt and llc, and a Julia script may run a
     * build. */
    const char *running = getenv(RUNNING_TOOL_VARIABLE);
    return trace_wraps_tool(name) && !(running && str_eq(running, command->program.s)) &&
           run_tool(&session, command, &result->ended);
}

int main(int argc, char **argv)
{
    if (argc < 1 || (str_eq(path_base(argv[0]), "profctl-cc") &&
                     !(argc > 3 && str_eq(argv[1], CATCH_OPTION)))) {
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
