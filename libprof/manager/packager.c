#include "manager/packager.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"

/* A plain build would fare no better. */
#define fail_to_start(err, ...) fail_as(err, PROF_ERROR_NOT_FOUND, __VA_ARGS__)

static bool check_user(const struct package *package, prof_error *err)
{
    const char *builder = recipe_value(&package->recipe, "uid");
    return (builder && str_eq(builder, path_of("%u", geteuid()).s)) ||
           fail_to_start(err, "%s: built by user %s, so user %u will not repeat the build",
                         package->dir, builder ? builder : "unknown", geteuid());
}

static void add_environment(const struct replay *replay, struct strv *argv)
{
    strv_add_all(argv, "env", "-i", "--");
    vec_each (entry, &replay->package->recipe)
        if (recipe_entry_value(*entry, "env"))
            strv_add(argv, recipe_entry_value(*entry, "env"));
    strv_extend(argv, replay->env);
    strv_add(argv, "PROFCTL_REPLAY=1");
}

static void add_command(const struct strv *recipe, packager_filter *filter, struct strv *argv)
{
    vec_each (entry, recipe) {
        const char *arg = recipe_entry_value(*entry, "arg");
        if (!arg)
            continue;
        const struct path now = filter ? filter(arg) : path_of("%s", arg);
        if (*now.s || !*arg)
            strv_add(argv, now.s);
    }
}

bool packager_replay(const struct replay *replay, packager_filter *filter,
                     const char *const *options, prof_error *err)
{
    const struct package *package = replay->package;
    const char *dir = recipe_value(&package->recipe, "dir");
    const char *tool = recipe_value(&package->recipe, "arg");
    if (!dir || !tool)
        return fail_to_start(err, "%s: the record holds no command", package->dir);
    if (!fs_is_dir(dir))
        return fail_to_start(err, "%s, where it was built, is gone", dir);
    if (!check_user(package, err))
        return false;
    struct strv argv = {0};
    add_environment(replay, &argv);
    add_command(&package->recipe, filter, &argv);
    strv_extend(&argv, (char *const *)options);
    const struct proc proc = {argv.at, .dir = dir, .out_to_stderr = true};
    struct proc_result ended;
    const bool ok =
        (!argv.failed || fail_memory(err)) && proc_run(&proc, &ended, err) &&
        (ended.status == 0 || fail(err, "%s exited with status %d", path_base(tool), ended.status));
    strv_free(&argv);
    return ok;
}
