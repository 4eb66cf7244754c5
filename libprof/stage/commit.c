/* The last step of a hook: the store hears how the build ended, or that its package is gone. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/date.h"
#include "base/fs.h"
#include "base/rows.h"
#include "manager/manager.h"
#include "package/collect.h"
#include "package/commit.h"
#include "package/lifecycle.h"
#include "package/status.h"
#include "record/units.h"
#include "record/used.h"
#include "stage/stage.h"
#include "upkeep/reset.h"

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) swapped = (a);                                                               \
        (a) = (b), (b) = swapped;                                                                  \
    } while (0)

struct commit {
    struct store *store;
    struct stage *stage;
    struct package package; /* the store's */
    struct build_log log;
    prof_error *err;
};

bool stage_copy_log(const char *from, const char *to, prof_error *err)
{
    struct buf content = {0};
    const int fd = open(from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? fs_remove_tree(to, err) : fail_errno(err, from);
    bool ok = fs_read_fd(fd, from, RECORD_MAX_BYTES, &content, err);
    if (ok)
        ok = fs_write(to, &content, 0, err);
    close(fd);
    buf_free(&content);
    return ok;
}

static bool keep_build(struct commit *commit)
{
    const struct session *session = &commit->stage->session;
    struct package *package = &commit->package;
    if (!package_add_build(package, phase_of_mode(session->mode), session->root.s, commit->err))
        return false;
    const struct path log = package_log_path(package, package_last_build(package)->number);
    session_keep_traces(commit->store, session);
    if (!stage_copy_log(session->log.s, log.s, commit->err))
        return false;
    if (!stage_copy_log(used_path(session->log.s).s, used_path(log.s).s, commit->err))
        return false;
    return records_copy(session->records_dir.s, package->dir, commit->err);
}

/* Why a build that went through the wrapper has come to nothing, or NULL. */
static const char *why_fruitless(const struct commit *commit)
{
    const struct package *staged = &commit->stage->package;
    bool compiled = false;
    vec_each (call, &commit->log.calls)
        compiled |= call->sources.len > 0;
    if (staged->phase != PHASE_INSTRUMENTED && staged->phase != PHASE_OPTIMIZED)
        return NULL;
    if (!compiled)
        return "it compiles nothing, or names its compiler by an absolute path";
    if (staged->phase == PHASE_INSTRUMENTED)
        return staged->binaries.len || staged->twinless.len
                   ? NULL
                   : "it installs nothing that could be instrumented";
    if (isnan(staged->matched))
        return "the hook was not shown its files, so they are not known to be optimised";
    return commit->stage->files == FILES_WITHOUT_CODE ? "it installs nothing that was compiled"
                                                      : NULL;
}

/* From here on, runs of binaries that are not listed can only be those of its static libraries. */
static bool note_earlier_runs(struct commit *commit)
{
    struct package *package = &commit->package;
    struct package_status status;
    if (!status_scan(commit->store, package, &status, commit->err))
        return false;
    package->unlisted_runs = status.unlisted_runs;
    return package_save(package, commit->err);
}

static bool tests_have_run(struct commit *commit)
{
    struct run_list list;
    bool found = false;
    runs_scan(commit->store, &list, NULL);
    vec_each (file, &list.files)
        found |= stage_made_run(&commit->log, file);
    runs_clear(&list);
    return found;
}

/* Gives the package what the stage has found, and says how the build ended. */
static struct ended_build take_findings(struct commit *commit)
{
    struct package *package = &commit->package, *staged = &commit->stage->package;
    const char *fruitless = why_fruitless(commit);
    struct ended_build ended = {fruitless ? PHASE_SKIPPED : staged->phase,
                                fruitless ? fruitless : staged->reason,
                                commit->stage->wrapped ? &commit->log : NULL};
    if (ended.phase == PHASE_INSTRUMENTED) {
        if (package->phase != PHASE_INSTRUMENTED)
            package->instrumented_at = clock_date();
        /* Like an import, training by its tests stands in for use. */
        package->imported =
            stage_trains_on_tests(commit->store, commit->stage) && tests_have_run(commit);
        package->compiler = staged->compiler;
        SWAP(package->binaries, staged->binaries);
        SWAP(package->twinless, staged->twinless);
        package->one_in = staged->one_in;
        package->optimized_too = staged->optimized_too;
        if (staged->optimized_too) {
            package->matched = staged->matched;
            package->result.advice = staged->result.advice;
            SWAP(package->lost, staged->lost);
        }
    } else if (commit->stage->files == FILES_WITH_COUNTERS) {
        ended.phase = PHASE_INSTRUMENTED;
        ended.reason = "its files hold the counters of an earlier build";
        warn_to(commit->store->warner, "%s: %s; build it from clean sources", package->name,
                ended.reason);
    } else if (ended.phase == PHASE_OPTIMIZED) {
        package->matched = staged->matched;
        package->imported = false;
        SWAP(package->lost, staged->lost);
    } else {
        package_clear_binaries(package);
    }
    return ended;
}

static bool commit_locked(struct commit *commit)
{
    struct stage *stage = commit->stage;
    struct package *package = &commit->package, *staged = &stage->package;
    const struct manager *manager = manager_named(staged->manager);
    if (stage->wrapped && !log_end_period(stage->session.log.s, commit->err))
        return false;
    if (!log_read(stage->session.log.s, &commit->log, commit->err))
        return false;
    const bool keeps_runs =
        (manager && manager->merges) || stage_trains_on_tests(commit->store, stage);
    if (!keeps_runs && !stage_drop_runs(commit->store, stage, &commit->log, commit->err))
        return false;
    if (!package_load(commit->store, staged->name, package, commit->err))
        return false;
    /* A binary package comes without a recipe, but this may be the machine that built it. */
    if (staged->recipe.len || package->stage != staged->stage)
        SWAP(package->recipe, staged->recipe);
    package->stage = staged->stage;
    package->barred = staged->barred;
    SWAP(package->manager, staged->manager);
    SWAP(package->version, staged->version);
    if (stage->wrapped && !keep_build(commit))
        return false;
    const struct ended_build ended = take_findings(commit);
    if (!package_commit(commit->store, package, &ended, commit->err))
        return false;
    return ended.phase != PHASE_INSTRUMENTED || *ended.reason || note_earlier_runs(commit);
}

bool stage_commit(struct store *store, struct stage *stage, prof_error *err)
{
    if (stage->hermetic)
        return true;
    struct commit commit = {store, stage, .err = err};
    if (!store_create(store, err) || !store_lock(store, err))
        return false;
    const bool ok = commit_locked(&commit);
    store_unlock(store);
    package_clear(&commit.package);
    log_clear(&commit.log);
    return ok;
}

static bool report_failure(const struct stage *stage, prof_error *err)
{
    const char *path = getenv(FAILURES_VARIABLE);
    if (!path || !fs_exists(path))
        return true;
    struct buf row = {0};
    row_begin(&row, "failed");
    row_strs(&row, (char *[]){stage->package.name, stage->package.version, NULL});
    row_end(&row);
    const bool ok = fs_append(path, &row, err);
    buf_free(&row);
    return ok;
}

bool stage_failed(struct store *store, const struct stage *stage, prof_error *err)
{
    struct build_log log = {0};
    if (!stage->wrapped)
        return true;
    bool ok = report_failure(stage, err);
    if (ok)
        ok = log_read(stage->session.log.s, &log, err);
    if (ok)
        ok = stage_drop_runs(store, stage, &log, err);
    log_clear(&log);
    return ok;
}

bool stage_removed(struct store *store, const char *name, char *const *entries, prof_error *err)
{
    struct package package;
    if (!store_lock(store, err))
        return false;
    bool ok = package_load(store, name, &package, err), same = true;
    for (; *entries && package.recipe.len; entries++)
        same = same && strv_has(&package.recipe, *entries);
    /* With no record, it may still have runs: those of a binary package. */
    prof_error cause;
    if (ok && same && !reset_package(store, name, &cause) && package.exists)
        ok = fail(err, "%s", cause.message);
    package_clear(&package);
    store_unlock(store);
    return ok;
}
