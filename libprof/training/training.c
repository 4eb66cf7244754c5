#include "training/training.h"

#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/fs.h"
#include "base/proc.h"
#include "base/rows.h"
#include "flush/flush.h"
#include "object/carried.h"
#include "training/swap.h"
#include "twin/switches.h"

/* Lists what an open window has changed, and is written before any of it. */
#define JOURNAL ".journal"
enum { JOURNAL_VERSION = 1, JOURNAL_MAX_BYTES = 1 << 24 };

static const char *restart_command(const struct store *store, const struct package *package)
{
    return config_settings(store->config, package->name).restart;
}

/* A package manager's paths are relative to the root that it installs to. */
static struct path installed_path(const struct package *package,
                                  const struct package_binary *binary)
{
    vec_each (entry, &package->recipe)
        if (str_starts(*entry, "env=ROOT=/"))
            return path_real(path_of("%s/%s", str_after(*entry, "env=ROOT="), binary->path).s);
    return path_real(binary->path);
}

static const char *program_obstacle(const char *path)
{
    struct stat info;
    struct mapping file;
    struct carried_twin twin;
    if ((stat(path, &info) == 0 && info.st_mode & (S_ISUID | S_ISGID)) ||
        getxattr(path, "security.capability", NULL, 0) > 0)
        return "it is privileged, and a run that gains privileges never takes the twin";
    const bool intact = fs_map(path, &file, NULL) && twin_find(file.data, file.len, &twin) &&
                        twin_is_intact((struct twin_elf){file.data, file.len}, &twin);
    fs_unmap(&file);
    return intact ? NULL : "it has been changed since it was linked";
}

const char *training_obstacle(const struct store *store, const struct package *package,
                              const struct package_binary *binary)
{
    const struct path path = installed_path(package, binary);
    const enum twin_role role = twin_role_of(path.s, binary->id);
    if (role == ROLE_NONE)
        return "this build of it is not at that path";
    if (role == ROLE_TWIN)
        return NULL;
    if (binary->service && !*restart_command(store, package))
        return "it is a service, and no 'restart' setting says how to start it again for a window";
    return binary->library ? swap_obstacle(path.s) : program_obstacle(path.s);
}

bool training_is_stopped(const struct store *store, const struct package *package)
{
    return fs_exists(twin_switch_path(store->dir.s, package->name, TWIN_STOPPED).s);
}

bool training_has_windows(const struct store *store, const struct package *package)
{
    if (package->phase != PHASE_INSTRUMENTED || package->one_in < 2 ||
        training_is_stopped(store, package))
        return false;
    /* With a command, any program may be one that is run as a service. */
    const bool restarts = *restart_command(store, package);
    vec_each (binary, &package->binaries)
        if ((binary->library || restarts) && !training_obstacle(store, package, binary))
            return true;
    return false;
}

static bool restart(const struct store *store, const struct package *package, prof_error *err)
{
    char *command = (char *)restart_command(store, package);
    const struct proc proc = {.argv = (char *[]){"sh", "-c", command, NULL}, .out_to_stderr = true};
    struct proc_result ended;
    if (!proc_run(&proc, &ended, err))
        return false;
    return ended.status == 0 || fail(err, "%s: its restart command exited with status %d: %s",
                                     package->name, ended.status, command);
}

/* A service that is killed saves nothing itself. */
static void take_counts(const struct store *store, const struct package *package)
{
    struct flush_report report = {0};
    flush_package(package->name, store->dir.s, store->warner, &report, NULL);
    vec_free(&report.binaries);
}

/* One library that cannot be put back does not hold up the others. */
static bool undo_journal(const struct store *store, const struct package *package,
                         struct cursor journal, prof_error *err)
{
    struct strv row = {0};
    bool ok = row_next(&journal, &row) && row_field_u64(&row, 1) == JOURNAL_VERSION;
    if (!ok) {
        strv_free(&row);
        return fail_invalid(err, "%s: damaged, or written by a newer profctl",
                            twin_switch_path(store->dir.s, package->name, JOURNAL).s);
    }
    ok = twin_switch_set(store->dir.s, package->name, TWIN_WINDOW, false, err);
    bool restarts = false;
    while (row_next(&journal, &row)) {
        bool still_used = false;
        restarts |= row_is(&row, "restarted");
        if (row_is(&row, "library") &&
            !swap_out(row_field(&row, 1), row_field_hex(&row, 2), &still_used, err))
            ok = false;
        if (still_used && !restarts)
            warn_to(store->warner,
                    "%s: a process that started during the window runs the twin until it ends",
                    row_field(&row, 1));
    }
    strv_free(&row);
    if (restarts) {
        take_counts(store, package);
        ok &= restart(store, package, err);
    }
    return ok && (!journal.failed || fail_memory(err));
}

static bool close_window(const struct store *store, const struct package *package, prof_error *err)
{
    const struct path path = twin_switch_path(store->dir.s, package->name, JOURNAL);
    struct buf journal = {0};
    if (!fs_exists(path.s))
        return true;
    bool ok = fs_read(path.s, JOURNAL_MAX_BYTES, &journal, err);
    if (ok)
        ok = undo_journal(store, package, cursor_over(journal.data, journal.len), err);
    buf_free(&journal);
    return ok && fs_remove_tree(path.s, err);
}

static bool is_swappable(const struct store *store, const struct package *package,
                         const struct package_binary *binary)
{
    return binary->library && !training_obstacle(store, package, binary);
}

static bool write_journal(const struct store *store, const struct package *package, prof_error *err)
{
    const struct path path = twin_switch_path(store->dir.s, package->name, JOURNAL);
    if (!fs_make_dirs(path_dir(path.s).s, 0755, err))
        return false;
    struct buf rows = {0};
    row_put_u64(&rows, "profctl-window", JOURNAL_VERSION);
    if (*restart_command(store, package))
        row_put_u64(&rows, "restarted", 1);
    vec_each (binary, &package->binaries) {
        if (!binary->library)
            continue;
        row_begin(&rows, "library");
        row_str(&rows, installed_path(package, binary).s);
        row_hex(&rows, binary->id);
        row_end(&rows);
    }
    const bool ok = fs_write(path.s, &rows, FS_DURABLE, err);
    buf_free(&rows);
    return ok;
}

static bool put_twins_in_place(const struct store *store, const struct package *package,
                               prof_error *err)
{
    if (!write_journal(store, package, err))
        return false;
    vec_each (binary, &package->binaries)
        if (is_swappable(store, package, binary) &&
            !swap_in(installed_path(package, binary).s, binary->id, err))
            return false;
    if (!*restart_command(store, package))
        return true;
    if (!twin_switch_set(store->dir.s, package->name, TWIN_WINDOW, true, err))
        return false;
    return restart(store, package, err);
}

static bool open_window(const struct store *store, const struct package *package, prof_error *err)
{
    if (!close_window(store, package, err))
        return false;
    if (!training_has_windows(store, package) || put_twins_in_place(store, package, err))
        return true;
    close_window(store, package, NULL);
    return false;
}

static bool stop(const struct store *store, const struct package *package, prof_error *err)
{
    if (!twin_switch_set(store->dir.s, package->name, TWIN_STOPPED, true, err))
        return false;
    return close_window(store, package, err);
}

static bool resume(const struct store *store, const struct package *package, prof_error *err)
{
    return twin_switch_set(store->dir.s, package->name, TWIN_STOPPED, false, err);
}

static bool under_lock(bool (*step)(const struct store *, const struct package *, prof_error *),
                       struct store *store, const struct package *package, prof_error *err)
{
    if (!store_lock(store, err))
        return false;
    const bool ok = step(store, package, err);
    store_unlock(store);
    return ok;
}

bool training_stop(struct store *store, const struct package *package, prof_error *err)
{
    return under_lock(stop, store, package, err);
}

bool training_resume(struct store *store, const struct package *package, prof_error *err)
{
    return under_lock(resume, store, package, err);
}

bool training_open_window(struct store *store, const struct package *package, prof_error *err)
{
    return under_lock(open_window, store, package, err);
}

bool training_close_window(struct store *store, const struct package *package, prof_error *err)
{
    return under_lock(close_window, store, package, err);
}
