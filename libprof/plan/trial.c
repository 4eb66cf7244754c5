#include "plan/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "base/vec.h"
#include "manager/manager.h"
#include "tree/benchmark.h"

struct stand_ins {
    const char *dir, *root;
    struct strv paths; /* as installed, of the binaries that both builds have */
    size_t mounted;
    bool optimized; /* which build's are in place */
};

struct path trial_folder(const char *dir, bool optimized)
{
    return path_of("%s/%s", dir, optimized ? "optimized" : "plain");
}

static bool list_binaries(struct stand_ins *both, prof_error *err)
{
    const struct path plain = trial_folder(both->dir, false);
    struct strv copies = {0};
    fs_list_files(plain.s, &copies, NULL);
    vec_each (copy, &copies) {
        const char *const path = *copy + strlen(plain.s);
        if (fs_exists(path_of("%s%s", trial_folder(both->dir, true).s, path).s) &&
            fs_exists(path_of("%s%s", both->root, path).s))
            strv_add(&both->paths, path);
    }
    strv_free(&copies);
    if (both->paths.failed)
        return fail_memory(err);
    return both->paths.len || fail(err, "none of its binaries is installed here");
}

static bool write_setting(const char *path, const char *text, prof_error *err)
{
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, path);
    const bool ok = fs_write_all(fd, text, strlen(text)) || fail_errno(err, path);
    close(fd);
    return ok;
}

/* Any user but root may mount only in a user namespace, in which they stay who they are. */
static bool enter_namespace(prof_error *err)
{
    const unsigned user = geteuid(), group = getegid();
    if (unshare(CLONE_NEWNS) != 0) {
        if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
            return fail_errno(err, "cannot make a mount namespace");
        if (!write_setting("/proc/self/setgroups", "deny", err))
            return false;
        if (!write_setting("/proc/self/uid_map", path_of("%u %u 1", user, user).s, err))
            return false;
        if (!write_setting("/proc/self/gid_map", path_of("%u %u 1", group, group).s, err))
            return false;
    }
    return mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 ||
           fail_errno(err, "cannot make the mounts private");
}

static bool mount_build(void *context, bool optimized, prof_error *err)
{
    struct stand_ins *both = context;
    both->optimized = false;
    while (both->mounted)
        umount2(path_of("%s%s", both->root, both->paths.at[--both->mounted]).s, MNT_DETACH);
    vec_each (path, &both->paths) {
        const struct path copy = path_of("%s%s", trial_folder(both->dir, optimized).s, *path);
        const struct path installed = path_of("%s%s", both->root, *path);
        if (mount(copy.s, installed.s, NULL, MS_BIND, NULL) != 0)
            return fail_errno(err, installed.s);
        both->mounted++;
    }
    both->optimized = optimized;
    return true;
}

/* The plain build runs first, so a failure on the optimised one is that build's own. */
static void measure(const char *dir, const char *root, const char *command,
                    struct trial_result *result)
{
    struct stand_ins both = {.dir = dir, .root = root};
    if (!list_binaries(&both, &result->why) || !enter_namespace(&result->why))
        return;
    const struct timing_request request = {command, mount_build, &both, NULL};
    if (time_builds(&request, &result->comparison, &result->why))
        result->outcome = TRIAL_MEASURED;
    else if (both.optimized && !proc_interrupted())
        result->outcome = TRIAL_FAILS_OPTIMIZED;
}

/* A package manager may install below another folder than /. */
static struct path installed_root(const struct package *package)
{
    struct strv variables = recipe_values(&package->recipe, "env");
    struct path root = {""};
    vec_each (variable, &variables)
        if (str_starts(*variable, "ROOT="))
            root = path_of("%s", str_after(*variable, "ROOT="));
    strv_free(&variables);
    return root;
}

struct trial_result trial_run(const char *dir, const struct package *package, const char *command)
{
    struct trial_result result = {TRIAL_NOT_MEASURED};
    struct trial_result *const shared =
        mmap(NULL, sizeof result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        error_set_errno(&result.why, "mmap");
        return result;
    }
    error_set(&shared->why, PROF_ERROR_FAILED, "the measurement did not finish");
    const pid_t child = fork();
    if (child == 0) {
        measure(dir, installed_root(package).s, command, shared);
        _exit(0);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    result = *shared;
    munmap(shared, sizeof result);
    return result;
}
