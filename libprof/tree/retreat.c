#include "tree/retreat.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/proc.h"
#include "package/lifecycle.h"
#include "tree/interrupt.h"
#include "tree/outputs.h"
#include "tree/remake.h"

/* 34 years: older than any source, and undone with no record. */
enum { AGE_SECONDS = 1 << 30 };

static void shift_time(const char *path, time_t seconds)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return;
    info.st_mtim.tv_sec += seconds;
    utimensat(AT_FDCWD, path, (struct timespec[]){{0, UTIME_OMIT}, info.st_mtim}, 0);
}

void retreat_undo(const struct build_log *log, const char *path)
{
    const uint64_t time = file_time_us(path) + AGE_SECONDS * UINT64_C(1000000);
    if (time <= clock_now_us() && log_covers(log, time))
        shift_time(path, AGE_SECONDS);
}

static bool stopped_halfway(const struct build_log *log)
{
    bool ends_with_link = true;
    vec_each (call, &log->calls) {
        if (call->outcome == OUTCOME_FAILED)
            return true;
        if (call->wrote.len)
            ends_with_link = call->binary != NULL;
    }
    return !ends_with_link || interrupt_signal();
}

/* When the build last wrote what looks like a stamp. Automake's only mark that a folder exists. */
static uint64_t last_stamp_us(const struct session *session, const struct build_log *log)
{
    struct strv files = {0};
    struct stat info;
    uint64_t last = 0;
    list_files_and_links(session->root.s, session->store.s, &files);
    vec_each (path, &files) {
        const uint64_t time = file_time_us(*path);
        const char *name = path_base(*path);
        if (time > last && command_end_us(log, time) && lstat(*path, &info) == 0 &&
            (!info.st_size || str_matches(name, "*[.-]stamp stamp-* .stamp*")) &&
            !str_matches(name, ".dirstamp *.o *.d *.log *.tmp"))
            last = time;
    }
    strv_free(&files);
    return last;
}

static bool add_plain_build(struct store *store, struct session *plain, struct package *package,
                            prof_error *err)
{
    if (!store_lock(store, err))
        return false;
    package_clear(package);
    bool ok = package_load(store, plain->package.s, package, err);
    if (ok)
        ok = package_add_build(package, PHASE_PLAIN, plain->root.s, err);
    if (ok)
        ok = package_save(package, err);
    store_unlock(store);
    if (!ok)
        return false;
    plain->mode = MODE_PLAIN;
    plain->log = package_log_path(package, package_last_build(package)->number);
    return session_start(plain, err);
}

static bool remake_plainly(struct store *store, struct remake remake, struct package *package,
                           const struct strv *paths, prof_error *err)
{
    struct session plain = *remake.session;
    if (!add_plain_build(store, &plain, package, err))
        return false;
    warn_to(store->warner,
            "a stamp file may guard %s; compiling what it guards without counters, so that a "
            "plain build can go on from here",
            path_below(paths->at[0], plain.root.s));
    const struct aside aside = aside_of(package->dir, plain.root.s);
    remake.session = &plain;
    remake.aside = &aside;
    vec_each (path, paths)
        aside_take(&aside, *path, NULL);
    remake_files(&remake, paths);
    return log_end_period(plain.log.s, err);
}

/* What is older than the build was remade from the record, and so is known to be guarded. */
static void age_or_choose(const struct remake *remake, struct strv *guarded)
{
    const struct build_log *log = remake->history;
    const uint64_t stamp = last_stamp_us(remake->session, log);
    struct strv named = {0};
    outputs_named(log, &named);
    vec_each (path, &named) {
        const uint64_t time = file_time_us(*path);
        if (owner_of(remake->owned, *path) != OWNER_US || !file_is_instrumented(*path))
            continue;
        if (time <= stamp || !log_covers(log, time))
            strv_add(guarded, *path);
        else if (str_ends(*path, ".o"))
            shift_time(*path, -AGE_SECONDS);
    }
    strv_free(&named);
}

bool retreat(struct store *store, const struct session *session, struct package *package,
             prof_error *err)
{
    struct build_log log = {0};
    struct ownership owned = {.root = session->root};
    const struct remake remake = {session, &log, &owned, NULL};
    struct strv guarded = {0};
    bool ok = log_read(session->log.s, &log, err);
    if (ok && stopped_halfway(&log) && ownership_learn(&owned, &log, session->root.s))
        age_or_choose(&remake, &guarded);
    if (guarded.len)
        ok = remake_plainly(store, remake, package, &guarded, err);
    strv_free(&guarded);
    ownership_clear(&owned);
    log_clear(&log);
    return ok;
}
