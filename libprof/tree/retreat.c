#include "tree/retreat.h"

#include <sys/stat.h>

#include "base/proc.h"
#include "package/lifecycle.h"
#include "tree/ageing.h"
#include "tree/outputs.h"
#include "tree/remake.h"

static bool stopped_halfway(const struct build_log *log)
{
    bool ends_with_link = true;
    vec_each (call, &log->calls) {
        if (call->outcome == OUTCOME_FAILED)
            return true;
        if (call->wrote.len)
            ends_with_link = call->binary != NULL;
    }
    return !ends_with_link || proc_interrupted();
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

/*
 * Adds, sorted, the objects that the last failed link names and that were compiled in its folder.
 * They are its prerequisites, so the package's own mistake need not cost a compile of each.
 */
static void list_own_inputs(const struct build_log *log, struct strv *paths)
{
    const struct logged_call *link = NULL;
    vec_each (call, &log->calls)
        if (call->outcome == OUTCOME_FAILED)
            link = call;
    if (!link)
        return;
    struct strv compiled = {0};
    vec_each (call, &log->calls)
        if (str_eq(call->dir, link->dir))
            strv_extend(&compiled, call->objects.at);
    strv_sort_unique(&compiled);
    vec_each (word, logged_words(link)) {
        const struct path input =
            path_absolute(**word == '/' ? *word : path_of("%s/%s", link->dir, *word).s);
        if (strv_has_sorted(&compiled, input.s))
            strv_add(paths, input.s);
    }
    strv_sort_unique(paths);
    strv_free(&compiled);
}

/* What is older than the build was remade from the record, and so is known to be guarded. */
static void age_or_choose(const struct session *session, const struct build_files *build,
                          struct strv *guarded)
{
    const struct build_log *log = &build->log;
    const uint64_t stamp = last_stamp_us(session, log);
    struct strv named = {0}, unguarded = {0};
    outputs_named(log, &named);
    list_own_inputs(log, &unguarded);
    vec_each (path, &named) {
        const uint64_t time = file_time_us(*path);
        if (owner_of(&build->owned, *path) != OWNER_US || !file_is_instrumented(*path))
            continue;
        if ((time <= stamp && !strv_has_sorted(&unguarded, *path)) || !log_covers(log, time))
            strv_add(guarded, *path);
        else if (str_ends(*path, ".o"))
            age_file(*path);
    }
    strv_free(&named);
    strv_free(&unguarded);
}

bool retreat(struct store *store, const struct session *session, struct package *package,
             prof_error *err)
{
    struct build_files build;
    struct strv guarded = {0};
    bool ok = build_files_read(session, &build, err);
    if (ok && stopped_halfway(&build.log))
        age_or_choose(session, &build, &guarded);
    if (guarded.len)
        ok = remake_plainly(store, (struct remake){session, &build, NULL}, package, &guarded, err);
    strv_free(&guarded);
    build_files_clear(&build);
    return ok;
}
