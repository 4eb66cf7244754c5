#include "tree/renewal.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/proc.h"
#include "object/archive.h"
#include "object/note.h"
#include "toolchain/registry/registry.h"
#include "tree/ageing.h"
#include "tree/outputs.h"
#include "tree/stale.h"

struct renewal {
    struct renewal_request request;
    struct build_files history;
    struct aside aside;
    struct remake remake;
    struct strv taken; /* set aside by this command, sorted */
    struct strv aged;  /* files whose times it has turned back instead */
    size_t first_call,
        seen_calls; /* in the new log: before this command, and before its last run */
    /* The earliest and latest time of the old files that the build has made anew; 0 if none. */
    uint64_t first_remade, last_remade;
    struct strv generators; /* put back as they were, for the build to use */
    struct strv left_instrumented;
};

/* What the command's calls came to. */
struct progress {
    bool made_something, compile_failed, link_failed;
    struct strv wanted; /* the words of the links that failed */
};

enum { STATUS_CANNOT_RUN = 126 };

static void renewal_free(struct renewal *renewal)
{
    build_files_clear(&renewal->history);
    strv_free(&renewal->taken);
    strv_free(&renewal->generators);
    strv_free(&renewal->left_instrumented);
    strv_free(&renewal->aged);
    free(renewal);
}

static void restore_times(const struct renewal *renewal, bool made_something)
{
    vec_each (path, &renewal->aged)
        if (!made_something || renewal->request.keeps_skipped || !file_is_instrumented(*path))
            unage_file(NULL, *path);
}

static uint64_t old_time(const struct renewal *renewal, const char *path)
{
    return file_time_us(aside_path(&renewal->aside, path).s);
}

/* Drops the old files that the build has made anew, and gives the others. */
static void list_missing(struct renewal *renewal, struct strv *missing)
{
    struct strv kept = {0};
    aside_list(&renewal->aside, &kept);
    vec_each (path, &kept) {
        const uint64_t time = old_time(renewal, *path);
        if (!file_time_us(*path)) {
            strv_add(missing, *path);
            continue;
        }
        if (!renewal->first_remade || time < renewal->first_remade)
            renewal->first_remade = time;
        if (time > renewal->last_remade)
            renewal->last_remade = time;
        aside_drop(&renewal->aside, *path);
    }
    strv_free(&kept);
}

static bool set_aside(struct renewal *renewal, prof_error *err)
{
    struct strv staying = {0};
    struct build_files current;
    bool ok = build_files_read(renewal->request.session, &current, err);
    renewal->first_call = renewal->seen_calls = current.log.calls.len;
    if (ok) {
        /* What a killed or failed command left set aside may have been made again since. */
        struct strv missing = {0};
        list_missing(renewal, &missing);
        strv_free(&missing);
        renewal->first_remade = renewal->last_remade = 0;
        stale_find(&renewal->remake, &current, renewal->request.keeps_skipped, &renewal->taken,
                   &staying);
        ok = !renewal->taken.failed || fail_memory(err);
    }
    vec_each (path, &staying)
        if (age_file(*path))
            strv_add(&renewal->aged, *path);
    strv_free(&staying);
    for (size_t i = 0; ok && i < renewal->taken.len; i++)
        ok = aside_take(&renewal->aside, renewal->taken.at[i], err);
    build_files_clear(&current);
    return ok;
}

struct renewal *renewal_begin(const struct renewal_request *request, prof_error *err)
{
    const struct session *session = request->session;
    struct renewal *renewal = calloc(1, sizeof *renewal);
    if (!renewal) {
        error_set(err, PROF_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    renewal->request = *request;
    renewal->aside = aside_of(request->package->dir, session->root.s);
    renewal->remake = (struct remake){session, &renewal->history, &renewal->aside};
    bool ok = history_read(request->package, session, &renewal->history, err);
    if (ok)
        ok = set_aside(renewal, err);
    if (ok)
        return renewal;
    vec_each (path, &renewal->taken)
        aside_put_back(&renewal->aside, *path, NULL);
    restore_times(renewal, false);
    renewal_free(renewal);
    return NULL;
}

/* An archive that was not set aside may still hold a missing object's old counters. */
static void add_wanted(const struct logged_call *link, const struct strv *words,
                       struct strv *wanted)
{
    for (size_t i = 1; i < words->len; i++)
        if (!str_eq(words->at[i - 1], "-o"))
            strv_split(wanted, words->at[i], ",");
    struct strv inputs = {0};
    outputs_linked_by(link, &inputs);
    vec_each (path, &inputs) {
        struct mapping file;
        struct archive_walk walk;
        struct archive_member member;
        if (fs_map(*path, &file, NULL) && archive_walk_begin(&walk, file.data, file.len))
            while (archive_walk_next(&walk, &member))
                if (!member.data || holds_instrumented_code(member.data, member.len))
                    strv_add(wanted, member.name.s);
        fs_unmap(&file);
    }
    strv_free(&inputs);
}

static struct progress read_progress(const struct renewal *renewal, size_t first_call)
{
    struct progress progress = {0};
    struct build_log log = {0};
    log_read(renewal->request.session->log.s, &log, NULL);
    for (size_t i = first_call; i < log.calls.len; i++) {
        const struct logged_call *call = &log.calls.at[i];
        const struct strv *words = logged_words(call);
        progress.made_something |= call->wrote.len > 0;
        if (call->outcome != OUTCOME_FAILED)
            continue;
        const bool compiles = strv_has(words, "-c");
        progress.compile_failed |= compiles;
        progress.link_failed |= !compiles;
        if (!compiles)
            add_wanted(call, words, &progress.wanted);
    }
    log_clear(&log);
    return progress;
}

static bool is_wanted(const struct progress *progress, const char *path)
{
    const char *name = path_base(path);
    vec_each (word, &progress->wanted) {
        const char *library = str_after(*word, "-l");
        if (str_eq(path_base(*word), name) ||
            (library && *library == ':' && str_eq(library + 1, name)) ||
            (library && str_starts(name, path_of("lib%s.", library).s)))
            return true;
    }
    return false;
}

/*
 * A build makes its files in much the same order each time, so it has passed over those that are
 * older than one that it has remade. If the same command has succeeded, it has passed over all.
 */
static void choose_passed_over(const struct renewal *renewal, const struct strv *missing,
                               int status, struct strv *chosen)
{
    uint64_t limit = renewal->last_remade;
    const uint64_t end = command_end_us(&renewal->history.log, limit);
    if (status == 0 && renewal->request.same_command && end)
        limit = end;
    vec_each (path, missing)
        if (old_time(renewal, *path) <= limit)
            strv_add(chosen, *path);
    strv_sort_unique(chosen);
}

static bool remake(struct renewal *renewal, const struct strv *paths)
{
    if (!paths->len)
        return false;
    warn_to(renewal->request.warner,
            "the build did not make %s%s again, as when a stamp file guards it; repeating the "
            "recorded commands",
            path_below(paths->at[0], renewal->aside.root.s), paths->len > 1 ? " and others" : "");
    const bool stale = remake_files(&renewal->remake, paths);
    vec_each (path, paths)
        if (renewal->request.session->mode != MODE_INSTRUMENT && file_is_instrumented(*path) &&
            !str_matches(*path, "*.o *.a"))
            strv_add(&renewal->left_instrumented, *path);
    return stale;
}

/* Sets aside what this command has linked, also if the build has since stripped or renamed it. */
static void ask_for_relink(struct renewal *renewal)
{
    const struct session *session = renewal->request.session;
    struct build_files current;
    struct build_log *log = &current.log;
    struct strv binaries = {0};
    build_files_read(session, &current, NULL);
    for (size_t i = renewal->first_call; i < renewal->seen_calls && i < log->calls.len; i++)
        strv_add_all(&binaries, log->calls.at[i].binary);
    const size_t known = log->made.len;
    if (log->periods.len)
        log->periods.at[log->periods.len - 1].ended = clock_now_us();
    outputs_find_made(log, renewal->first_call, session->root.s, session->store.s);
    ownership_learn(&current.owned, log, session->root.s);
    for (size_t i = known; i < log->made.len; i++)
        if (access(log->made.at[i].path, X_OK) == 0)
            strv_add(&binaries, log->made.at[i].path);
    vec_each (path, &binaries)
        if (owner_of(&current.owned, *path) == OWNER_US)
            aside_take(&renewal->aside, *path, NULL);
    strv_free(&binaries);
    build_files_clear(&current);
}

static void mark_calls_seen(struct renewal *renewal)
{
    struct build_log log = {0};
    log_read(renewal->request.session->log.s, &log, NULL);
    renewal->seen_calls = log.calls.len;
    log_clear(&log);
}

/*
 * For a make that has no rule for a library or a generator, and so stops before any compiler has
 * complained. A program that is older than some object may be a generator.
 */
static bool put_back_prerequisites(struct renewal *renewal, const struct strv *missing)
{
    uint64_t last_object = 0;
    vec_each (path, missing)
        if (str_ends(*path, ".o") && old_time(renewal, *path) > last_object)
            last_object = old_time(renewal, *path);
    bool any = false;
    vec_each (path, missing) {
        const struct path kept = aside_path(&renewal->aside, *path);
        const bool is_generator =
            access(kept.s, X_OK) == 0 && old_time(renewal, *path) < last_object;
        if (is_generator)
            strv_add(&renewal->generators, *path);
        if (is_generator || file_is_archive(kept.s))
            any |= aside_put_back(&renewal->aside, *path, NULL);
    }
    return any;
}

static bool mend_failure(struct renewal *renewal, const struct strv *missing, int status)
{
    struct progress progress = read_progress(renewal, renewal->seen_calls);
    struct strv chosen = {0};
    vec_each (path, missing)
        if (is_wanted(&progress, *path))
            strv_add(&chosen, *path);
    bool again = false;
    if (!progress.compile_failed && (chosen.len || !progress.link_failed)) {
        choose_passed_over(renewal, missing, status, &chosen);
        remake(renewal, &chosen);
        again = chosen.len || put_back_prerequisites(renewal, missing);
    }
    strv_free(&chosen);
    strv_free(&progress.wanted);
    return again;
}

static bool mend_success(struct renewal *renewal, const struct strv *missing)
{
    struct strv chosen = {0};
    vec_each (path, &renewal->generators)
        if (owner_of(&renewal->history.owned, *path) == OWNER_US &&
            aside_take(&renewal->aside, *path, NULL))
            strv_add(&chosen, *path);
    strv_free(&renewal->generators);
    choose_passed_over(renewal, missing, 0, &chosen);
    mark_calls_seen(renewal);
    const bool again = remake(renewal, &chosen);
    if (again)
        ask_for_relink(renewal);
    strv_free(&chosen);
    return again;
}

bool renewal_mend(struct renewal *renewal, int status)
{
    struct strv missing = {0};
    list_missing(renewal, &missing);
    bool again = false;
    /* The command may have been killed, or may not have started. */
    if ((missing.len || renewal->generators.len) && status < STATUS_CANNOT_RUN &&
        !proc_interrupted())
        again = status ? mend_failure(renewal, &missing, status) : mend_success(renewal, &missing);
    if (again)
        mark_calls_seen(renewal);
    strv_free(&missing);
    return again && !proc_interrupted();
}

/* A plain build could neither link these nor make them again. */
static void remake_guarded(struct renewal *renewal, const struct strv *missing)
{
    struct strv chosen = {0};
    vec_each (path, missing)
        if (old_time(renewal, *path) < renewal->first_remade &&
            file_is_instrumented(aside_path(&renewal->aside, *path).s))
            strv_add(&chosen, *path);
    remake(renewal, &chosen);
    strv_free(&chosen);
}

/* Gives the files that stay out of the tree, by their paths in the folder aside. */
static void choose_withheld(const struct renewal *renewal, const struct strv *missing,
                            bool as_before, struct strv *withheld)
{
    vec_each (path, missing) {
        const struct path kept = aside_path(&renewal->aside, *path);
        if ((as_before && strv_has_sorted(&renewal->taken, *path)) || !file_is_instrumented(kept.s))
            continue;
        strv_add(withheld, kept.s);
        outputs_libtool_files(kept.s, withheld);
    }
    strv_sort_unique(withheld);
}

/* A link follows its target, which may be another link. */
static bool put_back_links(const struct renewal *renewal, const struct strv *missing,
                           prof_error *err)
{
    for (bool progress = true; progress;) {
        progress = false;
        vec_each (path, missing) {
            struct path target = {""};
            if (readlink(aside_path(&renewal->aside, *path).s, target.s, PATH_MAX) < 0 ||
                !fs_exists(*target.s == '/' ? target.s
                                            : path_of("%s/%s", path_dir(*path).s, target.s).s))
                continue;
            if (!aside_put_back(&renewal->aside, *path, err))
                return false;
            progress = true;
        }
    }
    return true;
}

static bool put_back_files(const struct renewal *renewal, const struct strv *missing,
                           const struct strv *withheld, prof_error *err)
{
    vec_each (path, missing) {
        const struct path kept = aside_path(&renewal->aside, *path);
        if (file_is_link(kept.s) || strv_has_sorted(withheld, kept.s))
            continue;
        if (!aside_put_back(&renewal->aside, *path, err))
            return false;
    }
    return put_back_links(renewal, missing, err);
}

bool renewal_end(struct renewal *renewal, int status, struct strv *left_instrumented,
                 prof_error *err)
{
    struct progress progress = read_progress(renewal, renewal->first_call);
    struct strv missing = {0}, withheld = {0};
    list_missing(renewal, &missing);
    if (status != 0)
        remake_guarded(renewal, &missing);
    const bool as_before = !progress.made_something || renewal->request.keeps_skipped;
    choose_withheld(renewal, &missing, as_before, &withheld);
    const bool ok = put_back_files(renewal, &missing, &withheld, err);
    /* After a failure the rest is kept, for the next build may turn out to need it. */
    if (ok && status == 0 && progress.made_something)
        vec_each (path, &missing)
            aside_drop(&renewal->aside, *path);
    restore_times(renewal, progress.made_something);
    strv_extend(left_instrumented, renewal->left_instrumented.at);
    strv_free(&progress.wanted);
    strv_free(&missing);
    strv_free(&withheld);
    renewal_free(renewal);
    return ok;
}
