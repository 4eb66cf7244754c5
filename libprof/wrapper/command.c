#include "wrapper/command.h"

#include "base/vec.h"
#include "toolchain/registry/registry.h"
#include "wrapper/intercept.h"

void command_leave_session(void)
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
}

static bool is_disguised_launcher(const char *path)
{
    return !is_launcher_name(path_base(path)) && is_launcher_name(path_base(path_real(path).s));
}

static bool is_wrapper(const char *path)
{
    return str_eq(path_base(path_real(path).s), "profctl-cc");
}

/* The first program of this name on PATH that is neither us nor, if `genuine`, a launcher. */
static struct path search(const char *name, bool genuine)
{
    struct strv dirs = {0};
    const char *search_path = getenv("PATH");
    strv_split(&dirs, search_path ? search_path : "/usr/bin:/bin", ":");
    struct path found = {""};
    for (size_t i = 0; i < dirs.len && !*found.s; i++) {
        found = path_find_program(path_of("%s/%s", dirs.at[i], name).s);
        if (*found.s && (is_wrapper(found.s) || (genuine && is_disguised_launcher(found.s))))
            found.s[0] = '\0';
    }
    strv_free(&dirs);
    return found;
}

bool command_resolve(char *const *argv, struct command *command, prof_error *err)
{
    *command = (struct command){0};
    for (bool more = true; more;) {
        const char *called = intercept_unwrap(*argv++), *name = path_base(called);
        const bool by_name = called == name || is_wrapper(called);
        command->program = by_name ? search(name, false) : path_of("%s", called);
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
        const struct path genuine = search(path_base(command->program.s), true);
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
}
