/* The C library's ways of starting a program. Its own calls among them cannot be interposed. */
#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "start.h"

#define EXPORTED __attribute__((visibility("default")))

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(posix_spawn) *spawn, *spawnp;
    __typeof__(system) *system;
    __typeof__(popen) *popen;
} next;

/* Early, since dlsym is not safe after vfork; but another library's constructor may come first. */
__attribute__((constructor)) static void find_next(void)
{
    if (next.popen)
        return;
    next.execve = dlsym(RTLD_NEXT, "execve");
    next.execvpe = dlsym(RTLD_NEXT, "execvpe");
    next.spawn = dlsym(RTLD_NEXT, "posix_spawn");
    next.spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
    next.system = dlsym(RTLD_NEXT, "system");
    next.popen = dlsym(RTLD_NEXT, "popen");
}

static int run_exec(const struct program_start *start)
{
    find_next();
    return (start->searches ? next.execvpe : next.execve)(start->file, start->argv, start->env);
}

static int exec(const char *file, bool searches, char *const *argv, char *const *env)
{
    return start_caught((struct program_start){file, searches, argv, env, run_exec, NULL});
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
    return exec(path, false, argv, envp);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return exec(file, true, argv, envp);
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return exec(path, false, argv, environ);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return exec(file, true, argv, environ);
}

static int exec_list(const char *file, bool searches, bool has_env, const char *first, va_list rest)
{
    va_list counted;
    va_copy(counted, rest);
    size_t words = 0;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        words++;
    va_end(counted);
    char *argv[words + 1];
    argv[0] = (char *)first;
    for (size_t i = 1; i <= words; i++)
        argv[i] = va_arg(rest, char *);
    return exec(file, searches, argv, has_env ? va_arg(rest, char *const *) : environ);
}

#define EXEC_LIST(name, searches, has_env)                                                         \
    EXPORTED int name(const char *file, const char *arg, ...)                                      \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        const int result = exec_list(file, searches, has_env, arg, rest);                          \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
EXEC_LIST(execl, false, false)
EXEC_LIST(execlp, true, false)
EXEC_LIST(execle, false, true)

struct spawn {
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int run_spawn(const struct program_start *start)
{
    const struct spawn *spawn = start->context;
    find_next();
    return (start->searches ? next.spawnp : next.spawn)(spawn->pid, start->file, spawn->actions,
                                                        spawn->attributes, start->argv, start->env);
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[],
                         char *const envp[])
{
    struct spawn spawn = {pid, actions, attributes};
    return start_caught((struct program_start){path, false, argv, envp, run_spawn, &spawn});
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[],
                          char *const envp[])
{
    struct spawn spawn = {pid, actions, attributes};
    return start_caught((struct program_start){file, true, argv, envp, run_spawn, &spawn});
}

/*
 * system and popen take no environment, so the command brings ours along: their shell sets the
 * variables that are missing, and hands over to a second one.
 */
static void add_quoted(FILE *out, const char *text)
{
    fputs(" '", out);
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", out);
        else
            fputc(*text, out);
    fputc('\'', out);
}

static int write_exports(const struct program_start *start)
{
    for (char *const *entry = start->env; *entry; entry++)
        if (strncmp(*entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0 ||
            strncmp(*entry, "PROFCTL_", strlen("PROFCTL_")) == 0) {
            fputs("export", start->context);
            add_quoted(start->context, *entry);
            fputs("; ", start->context);
        }
    return 0;
}

/* NULL if the command can stay as it is; else the caller frees it. */
static char *caught_command(const char *command)
{
    char *text = NULL;
    size_t len;
    FILE *out = command && start_would_escape(environ) ? open_memstream(&text, &len) : NULL;
    if (!out)
        return NULL;
    start_caught((struct program_start){"/bin/sh", false, NULL, environ, write_exports, out});
    fputs("exec /bin/sh -c", out);
    add_quoted(out, command);
    fputs(" sh", out);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}

EXPORTED int system(const char *command)
{
    find_next();
    char *caught = caught_command(command);
    const int status = next.system(caught ? caught : command);
    free(caught);
    return status;
}

EXPORTED FILE *popen(const char *command, const char *modes)
{
    find_next();
    char *caught = caught_command(command);
    FILE *stream = next.popen(caught ? caught : command, modes);
    free(caught);
    return stream;
}
