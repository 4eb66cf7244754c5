#include "manager/packager.h"

#include <unistd.h>

#include "base/fs.h"
#include "system/system.h"

/* A plain build would fare no better. */
#define fail_to_start(err, ...) fail_as(err, PROF_ERROR_NOT_FOUND, __VA_ARGS__)

bool packager_replay(const struct replay *replay, const char *dir, packager_editor *edit,
                     prof_error *err)
{
    const struct package *package = replay->package;
    if (is_from_distribution(package))
        return system_build(package, replay->env, err);
    const char *tool = recipe_value(&package->recipe, "arg");
    const char *builder = recipe_value(&package->recipe, "uid");
    if (!dir || !tool)
        return fail_to_start(err, "%s: the record holds no command", package->dir);
    if (!fs_is_dir(dir))
        return fail_to_start(err,
                             "%s, where it was built, is gone; 'profctl rebuild' takes the "
                             "distribution's source instead",
                             dir);
    if (!builder || !str_eq(builder, path_of("%u", geteuid()).s))
        return fail_to_start(err, "%s: built by user %s, so user %u will not repeat the build",
                             package->dir, builder ? builder : "unknown", geteuid());
    struct strv argv = {0}, env = recipe_values(&package->recipe, "env");
    struct strv recorded = recipe_values(&package->recipe, "arg");
    strv_add_all(&argv, "env", "-i", "--");
    strv_extend(&argv, env.at);
    strv_extend(&argv, replay->env);
    strv_add(&argv, "PROFCTL_REPLAY=1");
    argv.failed |= env.failed || recorded.failed;
    if (recorded.len)
        edit(&argv, recorded.at);
    const bool ok = manager_run(path_base(tool), &argv, &(struct strv){0}, dir, err);
    strv_free(&recorded);
    strv_free(&env);
    strv_free(&argv);
    return ok;
}
