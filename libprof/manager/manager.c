#include "manager/manager.h"

#include "base/proc.h"
#include "manager/packager.h"
#include "manager/portage.h"

static const struct manager *const managers[] = {
    &portage_manager,
    &debian_manager,
    &makepkg_manager,
    &rpm_manager,
};

const struct manager *manager_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        if (str_eq(name, managers[i]->name))
            return managers[i];
    return NULL;
}

struct path manager_names(void)
{
    struct path names = {""};
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        names = path_of("%s%s%s", names.s, i ? ", " : "", managers[i]->name);
    return names;
}

bool manager_run(const char *tool, const struct strv *argv, const struct strv *env, const char *dir,
                 prof_error *err)
{
    const struct proc proc = {argv->at, .env = env->at, .dir = dir, .out_to_stderr = true};
    struct proc_result ended;
    if (argv->failed || env->failed)
        return fail_memory(err);
    if (!proc_run(&proc, &ended, err))
        return false;
    return ended.status == 0 || fail(err, "%s exited with status %d", tool, ended.status);
}
