#include "start.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "protocol.h"

#define SANDBOX "libsandbox.so"

enum { NAME_ROOM = 64, LIST_ROOM = PATH_MAX + 2 * NAME_ROOM };

/* Set as the process starts, and only read afterwards. `session` is empty outside a build. */
static struct {
    char session[PATH_MAX], folder[PATH_MAX]; /* the first as NAME=VALUE */
    bool in_sandbox;
    char **argv, **env;
} process;

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *value_in(char *entry, const char *name)
{
    const size_t len = strlen(name);
    return strncmp(entry, name, len) == 0 && entry[len] == '=' ? entry + len + 1 : NULL;
}

static char *lookup(char *const *env, const char *name)
{
    for (; env && *env; env++)
        if (value_in(*env, name))
            return value_in(*env, name);
    return "";
}

static size_t count(char *const *list)
{
    size_t len = 0;
    while (list && list[len])
        len++;
    return len;
}

/* The C library's printf may allocate. */
static void join(char *to, const char *const *parts)
{
    for (; *parts; parts++)
        to = stpcpy(to, *parts);
}
#define JOIN(to, ...) join(to, (const char *const[]){__VA_ARGS__, NULL})

static void hide_variables(char **env)
{
    char **kept = env;
    for (; *env; env++) {
        char *preload = value_in(*env, "LD_PRELOAD");
        if (preload)
            library_list_remove(preload, CATCH_STEM);
        if (!(preload && !*preload) && !value_in(*env, SESSION_VARIABLE) &&
            !value_in(*env, CATCH_HIDDEN_VARIABLE))
            *kept++ = *env;
    }
    while (kept < env)
        *kept++ = NULL;
}

static bool runs_in_profctl(void)
{
    char program[PATH_MAX] = "";
    return readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
           (strcmp(base_name(program), "profctl-cc") == 0 ||
            strcmp(base_name(program), "profctl") == 0);
}

static void join_session(char **argv, char **env)
{
    const int entry_errno = errno;
    const char *session = lookup(env, SESSION_VARIABLE);
    Dl_info self;
    const bool joins = *session && strlen(session) < PATH_MAX - NAME_ROOM &&
                       dladdr(&process, &self) && strlen(self.dli_fname) < PATH_MAX &&
                       !runs_in_profctl();
    errno = entry_errno;
    if (!joins)
        return;
    JOIN(process.session, SESSION_VARIABLE "=", session);
    memcpy(process.folder, self.dli_fname, (size_t)(base_name(self.dli_fname) - self.dli_fname));
    process.in_sandbox = strstr(lookup(env, "LD_PRELOAD"), SANDBOX) != NULL;
    process.argv = argv;
    process.env = env;
    if (*lookup(env, CATCH_HIDDEN_VARIABLE))
        hide_variables(env);
}

/*
 * We come last, so that a tool that records commands sees the build's own. But Gentoo's sandbox
 * passes over the libraries after it, and puts itself first if it is missing.
 */
static void add_preload(char *list, const char *others)
{
    if (strstr(others, SANDBOX))
        JOIN(list, process.folder, CATCH_PRELOAD_FILE " ", others);
    else
        JOIN(list, others, *others ? " " : "", process.folder, CATCH_PRELOAD_FILE,
             process.in_sandbox ? " " SANDBOX : "");
}

/* Runs it with the catcher in the variable that suits its kind, and in no other. */
static int run_as(struct program_start start, enum program_kind kind, bool is_wrapper)
{
    const char *old_preload = lookup(start.env, "LD_PRELOAD");
    const char *old_audit = lookup(start.env, "LD_AUDIT");
    const char *old_path = lookup(start.env, "PATH");
    const char *session = lookup(start.env, SESSION_VARIABLE);
    char others[strlen(old_preload) + strlen(old_audit) + 1];
    char preload[sizeof others + LIST_ROOM], audit[sizeof others + LIST_ROOM];
    char path[strlen(session) + strlen(old_path) + NAME_ROOM];

    JOIN(others, old_preload);
    library_list_remove(others, CATCH_STEM);
    JOIN(preload, "LD_PRELOAD=", others);
    if (kind == PROGRAM_ORDINARY)
        add_preload(strchr(preload, '=') + 1, others);
    JOIN(others, old_audit);
    library_list_remove(others, CATCH_STEM);
    JOIN(audit, "LD_AUDIT=", others);
    if (kind == PROGRAM_STATIC && *session)
        JOIN(strchr(audit, '\0'), *others ? ":" : "", process.folder, CATCH_AUDIT_FILE);
    JOIN(path, "PATH=", session, CATCH_SPARE_LINKS ":", old_path);
    const bool needs_links = kind == PROGRAM_DELICATE && !is_wrapper && *session && *old_path &&
                             !strstr(old_path, CATCH_SPARE_LINKS);

    char *env[count(start.env) + 5], **end = env;
    for (char *const *entry = start.env; entry && *entry; entry++)
        if (!value_in(*entry, "LD_PRELOAD") && !value_in(*entry, "LD_AUDIT"))
            *end++ = needs_links && value_in(*entry, "PATH") ? path : *entry;
    if (strchr(preload, '=')[1])
        *end++ = preload;
    if (strchr(audit, '=')[1])
        *end++ = audit;
    if (!*session && (kind == PROGRAM_ORDINARY || is_wrapper))
        *end++ = process.session;
    if (!*session && kind == PROGRAM_ORDINARY)
        *end++ = CATCH_HIDDEN_VARIABLE "=1";
    *end = NULL;
    start.env = env;
    return start.run(&start);
}

static int run_wrapper(struct program_start start, const char *compiler)
{
    char wrapper[PATH_MAX + NAME_ROOM];
    JOIN(wrapper, process.folder, "../profctl-cc");
    const size_t words = count(start.argv);
    char *argv[words + 4];
    argv[0] = wrapper;
    argv[1] = CATCH_OPTION;
    argv[2] = (char *)compiler;
    memcpy(argv + 3, start.argv, (words + 1) * sizeof *argv);
    start.file = wrapper;
    start.argv = argv;
    return run_as(start, PROGRAM_DELICATE, true);
}

/* The file that execvp would run, else `name`. */
static const char *search(const char *name, char found[PATH_MAX])
{
    const char *dirs = getenv("PATH");
    for (dirs = dirs ? dirs : "/bin:/usr/bin";; dirs++) {
        const size_t len = strcspn(dirs, ":");
        if (len + strlen(name) + sizeof "./" <= PATH_MAX) {
            JOIN(mempcpy(found, dirs, len), len ? "/" : "./", name);
            if (access(found, X_OK) == 0)
                return found;
        }
        dirs += len;
        if (!*dirs)
            return name;
    }
}

static struct program program_for(const char *path, char *const *env)
{
    char library[PATH_MAX + NAME_ROOM];
    JOIN(library, process.folder, CATCH_PRELOAD_FILE);
    /* After chroot, the loader would complain of a missing library; ldd would list ours. */
    if (access(library, R_OK) != 0 || *lookup(env, "LD_TRACE_LOADED_OBJECTS"))
        return (struct program){PROGRAM_DELICATE, true};
    struct program program = program_inspect(path);
    if (strstr(lookup(env, "LD_PRELOAD"), "asan"))
        program.kind = PROGRAM_DELICATE;
    return program;
}

/* A script is left to run, and the compiler that it starts is caught. */
static bool is_for_wrapper(const char *path, char *const *argv, struct program program)
{
    return !program.is_interpreted && argv && *argv && program_role(base_name(path)) != ROLE_NONE &&
           strcmp(base_name(*argv), base_name(path)) == 0 && access(path, X_OK) == 0;
}

int start_caught(struct program_start start)
{
    if (!*process.session || !start.file)
        return start.run(&start);
    const int entry_errno = errno;
    char found[PATH_MAX];
    const char *path =
        start.searches && !strchr(start.file, '/') ? search(start.file, found) : start.file;
    const struct program program = program_for(path, start.env);
    const bool redirects = is_for_wrapper(path, start.argv, program);
    errno = entry_errno;
    return redirects ? run_wrapper(start, path) : run_as(start, program.kind, false);
}

bool start_would_escape(char *const *env)
{
    return *process.session &&
           !(*lookup(env, SESSION_VARIABLE) && strstr(lookup(env, "LD_PRELOAD"), CATCH_STEM));
}

static int restart(const struct program_start *start)
{
    return (int)syscall(SYS_execve, start->file, start->argv, start->env);
}

/* Starts this process anew, through the wrapper or with the environment that suits it. */
static void restart_program(bool even_if_no_compiler)
{
    const char *path = (const char *)getauxval(AT_EXECFN); // NOLINT: it is an address
    /* There is no base if the loader was run by name, with options that a restart would lose. */
    if (!*process.session || !path || !getauxval(AT_BASE) ||
        (!even_if_no_compiler && program_role(base_name(path)) == ROLE_NONE))
        return;
    const struct program program = program_for(path, process.env);
    char **argv = process.argv;
    /* The kernel has put a script's interpreters, and their options, in front of it. */
    while (program.is_interpreted && *argv && strcmp(*argv, path) != 0)
        argv++;
    if (even_if_no_compiler ? *argv && program.kind != PROGRAM_STATIC
                            : is_for_wrapper(path, argv, program))
        start_caught((struct program_start){path, false, argv, process.env, restart, NULL});
}

/* Only glibc gives a constructor these arguments. */
__attribute__((constructor)) static void begin(int argc, char **argv, char **env)
{
    (void)argc;
    join_session(argv, env);
    /* A compiler that was started past the C library, as Bear does it, catches itself. */
    restart_program(false);
}

/* The loader calls this for a library in LD_AUDIT, before any of the program has run. */
__attribute__((visibility("default"))) unsigned la_version(unsigned version)
{
    (void)version;
    restart_program(true);
    return 0; /* unloads this library */
}
