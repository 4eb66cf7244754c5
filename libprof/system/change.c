/* Building from the distribution's source, and changing what is installed. */
#include <pwd.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "store/recipe.h"
#include "system/script.h"

#define BUILD_ACCOUNT "profctl-build"
enum { STATUS_NOT_STARTED = 3 };

static bool run_script(const struct strv *argv, char *const *env, int *status, prof_error *err)
{
    struct proc_result ended;
    if (argv->failed)
        return fail_memory(err);
    if (!proc_run(&(struct proc){argv->at, .env = env, .out_to_stderr = true}, &ended, err))
        return false;
    *status = ended.status;
    return true;
}

/* Root installs what this user makes, so `nobody`, whom any service may be, will not do. */
static uid_t choose_builder(const struct package *package)
{
    if (geteuid() != 0)
        return geteuid();
    const struct passwd *account = getpwnam(BUILD_ACCOUNT);
    if (account)
        return account->pw_uid;
    const char *choices[] = {getenv("SUDO_UID"), recipe_value(&package->recipe, "builder")};
    uint64_t id;
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i] && str_to_u64(choices[i], 10, &id) && id && getpwuid((uid_t)id))
            return (uid_t)id;
    return 0;
}

bool system_build(const struct package *package, char *const *env, prof_error *err)
{
    const uid_t builder = choose_builder(package);
    if (!builder)
        return fail_as(
            err, PROF_ERROR_NOT_FOUND,
            "root builds no package itself; use sudo, or run 'useradd --system " BUILD_ACCOUNT "'");
    const bool installs = strv_has(&package->recipe, RECIPE_INSTALL);
    const struct path user = path_of("%u", builder);
    struct inventory inventory = {0};
    const struct installation now = installation_of(&inventory, package);
    const struct path version = path_of("%s", now.version);
    inventory_clear(&inventory);
    if (now.mixed || !*version.s)
        return fail_as(err, PROF_ERROR_NOT_FOUND, "%s",
                       now.mixed ? "several versions of it are installed; upgrade first"
                                 : "it is not installed");
    struct strv argv = {0};
    strv_add_all(&argv, path_private("packager/rebuild").s, package->manager, package->name,
                 version.s, package_path(package, "built").s, user.s,
                 installs ? "install" : "check", RECIPE_DISTRIBUTION,
                 path_of("builder=%s", user.s).s, installs ? RECIPE_INSTALL : NULL);
    int status;
    const bool ran = run_script(&argv, env, &status, err);
    strv_free(&argv);
    if (ran && status == STATUS_NOT_STARTED)
        return fail_as(err, PROF_ERROR_NOT_FOUND,
                       "its source or its build dependencies are missing; see above");
    return ran && (status == 0 || fail(err, "its build failed"));
}

static const struct binary_package *find_installed(const struct inventory *installed,
                                                   const struct package *package, const char *name)
{
    vec_each (binary, &installed->packages)
        if (is_part_of(binary, package) && str_eq(binary->name, name))
            return binary;
    return NULL;
}

/* An update may have come since the build began, and must not be undone. */
static bool add_artifacts(const struct package *package, const struct inventory *installed,
                          struct strv *argv, prof_error *err)
{
    struct strv files = recipe_values(&package->recipe, "artifact");
    bool ok = !files.failed || fail_memory(err);
    vec_each (file, &files) {
        struct inventory made = {0};
        inventory_add(&made, package->manager, "describe", *file);
        const struct binary_package *ours = made.packages.at;
        const struct binary_package *theirs =
            ours ? find_installed(installed, package, ours->name) : NULL;
        if (!ours || !strv_has(&package->recipe, build_entry(ours).s))
            ok = fail(err, "%s: gone, or replaced since it was built", *file);
        else if (theirs && !str_eq(theirs->version, ours->version))
            ok = fail(err, "%s: of version %s, but %s is installed", *file, ours->version,
                      theirs->version);
        else if (theirs)
            strv_add(argv, *file);
        inventory_clear(&made);
    }
    strv_free(&files);
    return ok;
}

static bool change(const struct package *package, bool installs, prof_error *err)
{
    struct inventory installed = {0};
    struct strv argv = {0};
    inventory_read(&installed, package->manager);
    strv_add_all(&argv, system_script(package->manager).s, installs ? "install" : "restore");
    vec_each (binary, &installed.packages)
        if (!installs && is_part_of(binary, package))
            strv_add(&argv, binary->name);
    bool ok = !installs || add_artifacts(package, &installed, &argv, err);
    inventory_clear(&installed);
    int status = 0;
    if (ok && argv.len <= 2)
        ok = fail(err, "no package of '%s' is installed, so none is replaced", package->name);
    if (ok)
        ok = run_script(&argv, NULL, &status, err);
    strv_free(&argv);
    if (!ok)
        return false;
    const enum installed_build now = installation_of(&installed, package).build;
    inventory_clear(&installed);
    return (status == 0 && now == (installs ? INSTALLED_LAST : INSTALLED_FOREIGN)) ||
           fail(err, "the package manager did not install %s build",
                installs ? "the new" : "the distribution's");
}

bool system_install(const struct package *package, prof_error *err)
{
    if (!change(package, true, err))
        return false;
    return fs_remove_tree(package_path(package, "built").s, err);
}

bool system_restore(const struct package *package, prof_error *err)
{
    if (!change(package, false, err))
        return false;
    return fs_remove_tree(package_path(package, "built").s, err);
}
