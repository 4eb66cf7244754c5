#include "wrapper/command.h"

#include <string.h>

#include "base/vec.h"
#include "catch/protocol.h"
#include "toolchain/registry/registry.h"
#include "wrapper/catcher.h"
#include "wrapper/intercept.h"

/* The scripts that the wrapper is running in a compiler's place. One may call a link again. */
#define RUNNING_SCRIPTS_VARIABLE "PROFCTL_RUNNING_SCRIPTS"

static const char *const side_output_variables[] = {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES",
                                                    "CC_PRINT_OPTIONS",    "CC_PRINT_HEADERS",
                                                    "CC_PRINT_PROC_STAT",  "CC_LOG_DIAGNOSTICS"};

static const char *running_scripts(void)
{
    const char *scripts = getenv(RUNNING_SCRIPTS_VARIABLE);
    return scripts ? scripts : ":";
}

void command_leave_session(struct command *command)
{
    struct buf path = {0};
    intercept_plain_path(&path);
    if (!path.failed && getenv("PATH"))
        setenv("PATH", buf_str(&path), 1);
    buf_free(&path);
    if (getenv(CCACHE_HELD_VARIABLE))
        unsetenv("CCACHE_DISABLE");
    unsetenv(CCACHE_HELD_VARIABLE);
    unsetenv(SESSION_VARIABLE);
    catcher_leave();
    for (size_t i = 0; i < COUNT_OF(side_output_variables); i++) {
        const char *name = side_output_variables[i];
        if (getenv(name))
            strv_addf(&command->side_outputs, "%s=%s", name, getenv(name));
        unsetenv(name);
    }
    if (program_inspect(command->program.s).is_interpreted)
        setenv(RUNNING_SCRIPTS_VARIABLE, path_of("%s%s:", running_scripts(), command->program.s).s,
               1);
}

static bool is_disguised_launcher(const char *path)
{
    return !is_launcher_name(path_base(path)) && is_launcher_name(path_base(path_real(path).s));
}

static bool is_wrapper(const char *path)
{
    return str_eq(path_base(path_real(path).s), "profctl-cc");
}

enum search_flags {
    SEARCH_GENUINE = 1,      /* passes over a launcher under the compiler's name */
    SEARCH_BEHIND_LINKS = 2, /* what a build has put before the links has had its turn */
};

/* The first program of this name on PATH that is not the wrapper. */
static struct path search(const char *name, unsigned flags)
{
    struct strv dirs = {0};
    const char *search_path = getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin";
    strv_split(&dirs, search_path, ":");
    size_t first = 0;
    for (size_t i = dirs.len; flags & SEARCH_BEHIND_LINKS && i--;)
        if (is_wrapper(path_of("%s/%s", dirs.at[i], name).s))
            first = i;
    struct path found = {""};
    for (size_t i = first; i < dirs.len && !*found.s; i++) {
        found = path_find_program(path_of("%s/%s", dirs.at[i], name).s);
        if (*found.s &&
            (is_wrapper(found.s) || strstr(running_scripts(), path_of(":%s:", found.s).s) ||
             (flags & SEARCH_GENUINE && is_disguised_launcher(found.s))))
            found.s[0] = '\0';
    }
    strv_free(&dirs);
    return found;
}

bool command_resolve(char *const *argv, struct command *command, prof_error *err)
{
    *command = (struct command){0};
    const char *caught = NULL;
    if (argv[1] && str_eq(argv[1], CATCH_OPTION) && argv[2] && argv[3]) {
        command->caught = true;
        caught = argv[2];
        argv += 3;
    }
    for (bool more = true; more; caught = NULL) {
        const char *called = intercept_unwrap(*argv++);
        if (caught && !str_eq(search(called, 0).s, caught))
            called = intercept_unwrap(caught);
        const char *name = path_base(called);
        const bool by_name = called == name || is_wrapper(called);
        const bool is_link = !caught && !command->front.len;
        command->program =
            by_name ? search(name, is_link ? SEARCH_BEHIND_LINKS : 0) : path_of("%s", called);
        if (!*command->program.s)
            return fail_as(err, PROF_ERROR_NOT_FOUND, "%s: command not found", name);
        strv_add(&command->called, by_name ? name : called);
        strv_add(&command->front, command->program.s);
        more = is_launcher_name(name) && *argv &&
               (is_compiler_name(path_base(*argv)) || is_launcher_name(path_base(*argv)));
        command->launched |= more;
    }
    command->args = argv;
    if (is_disguised_launcher(command->program.s)) {
        const struct path genuine = search(path_base(command->program.s), SEARCH_GENUINE);
        command->launched = true;
        if (*genuine.s)
            command->program = genuine;
    }
    return !(command->called.failed || command->front.failed) || fail_memory(err);
}

void command_clear(struct command *command)
{
    strv_free(&command->called);
    strv_free(&command->front);
    strv_free(&command->side_outputs);
}
