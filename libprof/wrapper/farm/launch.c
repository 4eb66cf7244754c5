#include "wrapper/farm/launch.h"

#include "toolchain/lending.h"
#include "wrapper/farm/remote.h"
#include "wrapper/intercept.h"

/* Their real paths, or "". */
struct launchers {
    struct path ccache, distcc;
    bool has_other;
};

static bool note_launcher(struct launchers *launchers, const char *program)
{
    const struct path real = path_real(program);
    const char *name = path_base(real.s);
    if (str_eq(name, "ccache"))
        launchers->ccache = real;
    else if (str_eq(name, "distcc"))
        launchers->distcc = real;
    else
        launchers->has_other |= is_launcher_name(name);
    return is_launcher_name(name);
}

/* A launcher under the compiler's name runs the next program of that name, which may be another. */
static struct launchers find_launchers(const struct command *command)
{
    struct launchers launchers = {0};
    bool is_disguised = false;
    vec_each (program, &command->front)
        is_disguised = note_launcher(&launchers, *program);
    struct strv dirs = {0};
    if (is_disguised && getenv("PATH"))
        strv_split(&dirs, getenv("PATH"), ":");
    vec_each (dir, &dirs) {
        const struct path next =
            path_find_program(path_of("%s/%s", *dir, path_base(command->program.s)).s);
        if (*next.s && !note_launcher(&launchers, next.s))
            break;
    }
    strv_free(&dirs);
    return launchers;
}

static bool may_travel(const struct wrap *wrap)
{
    const struct call *call = &wrap->call;
    vec_each (arg, &call->args)
        if (str_matches(*arg, "-gsplit-dwarf* -save-temps* -fdump-*")) /* further outputs */
            return false;
    return wrap->command->launched && wrap->compiler.toolchain->lending && !call->links &&
           call->sources.len == 1 && !call->reads_input;
}

static void configure_ccache(const struct launchers *launchers, const char *profile_file,
                             struct strv *env)
{
    const char *extra = getenv("CCACHE_EXTRAFILES");
    strv_addf(env, "CCACHE_EXTRAFILES=%s%s%s", profile_file, extra ? ":" : "", extra ? extra : "");
    /* Rewritten paths would cost the static functions their counts. */
    strv_add_all(env, "CCACHE_BASEDIR=", "CCACHE_CPP2=1", "CCACHE_COMPILERCHECK=mtime");
    if (*launchers->distcc.s)
        strv_addf(env, "CCACHE_PREFIX=%s", launchers->distcc.s);
}

/* distccd takes a compiler by its name only, and ccache hands on the path that it was given. */
static void add_to_path(struct strv *env)
{
    const char *path = getenv("PATH");
    strv_addf(env, "PATH=%s:%s", path ? path : "/usr/bin:/bin",
              path_real(path_private("../../bin").s).s);
}

bool attempt_on_farm(struct wrap *wrap)
{
    if (!may_travel(wrap))
        return false;
    const struct command *original = wrap->command;
    const struct launchers launchers = find_launchers(original);
    const struct path profile_file = wrap->compiler.toolchain->lending->file(&wrap->job);
    const char *first = *launchers.ccache.s ? launchers.ccache.s : launchers.distcc.s;
    if (launchers.has_other || !*first || !*profile_file.s)
        return false;
    struct strv flags = {0}, env = {0};
    remote_describe(&wrap->job, profile_file.s, &flags, &env);
    add_to_path(&env);
    if (*launchers.ccache.s)
        configure_ccache(&launchers, profile_file.s, &env);
    struct command command = *original;
    command.front = (struct strv){0};
    strv_add_all(&command.front, first, REMOTE_PROGRAM);

    const struct job job = wrap->job;
    wrap->command = &command;
    wrap->job.flags = flags;
    wrap->job.env = env;
    const bool passed = !command.front.failed && attempt(wrap, ATTEMPT_WITH_FLAGS);
    wrap->command = original;
    wrap->job = job;
    strv_free(&command.front);
    strv_free(&flags);
    strv_free(&env);
    return passed;
}
