#include "evidence/evidence.h"

#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/date.h"
#include "base/fs.h"
#include "evidence/history.h"
#include "package/collect.h"
#include "package/lifecycle.h"

const char *evidence_name(enum evidence_level level)
{
    static const char *const names[] = {NULL, "thin", "growing", "settled"};
    return names[level];
}

static struct path history_path(const struct package *package)
{
    return package_path(package, "history");
}

static uint64_t first_day_of(const struct package *package)
{
    return package->instrumented_at ? package->instrumented_at / SECONDS_A_DAY : clock_day();
}

/* With `whole` false, only the summary. PROF_ERROR_NOT_FOUND: there is none. */
static bool read_history(const struct package *package, bool whole, struct history *history,
                         prof_error *err)
{
    const struct path path = history_path(package);
    struct mapping file;
    if (!fs_map(path.s, &file, err))
        return false;
    const bool ok = whole ? history_decode(file.data, file.len, history, err)
                          : history_decode_summary(file.data, file.len, &history->summary, err);
    fs_unmap(&file);
    return ok || fail_in(err, path.s);
}

/* A file that root left in a user's store would be closed to that user. */
static bool write_history(const struct package *package, const struct history *history,
                          prof_error *err)
{
    struct stat info;
    if (stat(package->dir, &info) != 0 || info.st_uid != geteuid() ||
        access(package->dir, W_OK) != 0)
        return true;
    struct buf content = {0};
    history_encode(history, &content);
    const bool ok = fs_write(history_path(package).s, &content, FS_PRIVATE, err);
    buf_free(&content);
    return ok;
}

/* Counts that a package had before it got a history, and since it last ran, have no known date. */
static bool note_profile(const struct package *package, struct profile *profile, bool is_dated,
                         struct history *history, prof_error *err)
{
    edge_counts counts = {0};
    bool ok = edges_of_profile(profile, is_dated ? &counts : &history->seen);
    if (ok && is_dated)
        ok = history_note(history, clock_day(), profile_runs(profile), &counts);
    vec_free(&counts);
    if (!ok)
        return fail_memory(err);
    history->summary.runs = profile_runs(profile);
    if (!snapshot_add_units(package, profile, err))
        return false;
    history->summary.reach = profile_reach(profile);
    return true;
}

static bool catch_up(const struct store *store, const struct package *package,
                     struct run_span files, struct history *history, prof_error *err)
{
    const bool existed = read_history(package, true, history, err);
    if (!existed) {
        history_clear(history);
        *history = history_new(package->epoch, first_day_of(package));
        if (err->code == PROF_ERROR_INVALID)
            warn_to(store->warner, "%s; the dates of earlier runs are lost", err->message);
        else if (err->code != PROF_ERROR_NOT_FOUND)
            return false;
    }
    if (history->summary.epoch != package->epoch)
        history_restart(history, package->epoch, first_day_of(package));
    /* Whichever command uses the counts tells of run files that are of no use. */
    struct store quiet = *store;
    quiet.warner = NULL;
    struct profile profile = {0};
    bool ok = collect_files(&quiet, package, files, &profile, NULL, err);
    if (ok)
        ok = note_profile(package, &profile, existed || package->phase == PHASE_INSTRUMENTED,
                          history, err);
    profile_clear(&profile);
    return ok;
}

static struct history_summary summary_of(const struct store *store, const struct package *package,
                                         struct run_span files, uint64_t sequence,
                                         enum evidence_look look)
{
    struct history history = history_new(package->epoch, 0);
    const bool known = package->exists && read_history(package, false, &history, NULL);
    if (!known)
        history = history_new(package->epoch, 0);
    struct history_summary summary = history.summary;
    const bool current = known && summary.sequence == sequence && summary.epoch == package->epoch;
    /* Other users may see a shared store's records, but not its counts. */
    if (look == EVIDENCE_RECALL || current || !package->exists ||
        !store_is_manageable(store->dir.s))
        return summary;
    prof_error err;
    bool ok = catch_up(store, package, files, &history, &err);
    history.summary.sequence = sequence;
    if (ok)
        summary = history.summary;
    if (ok && look == EVIDENCE_RECORD)
        ok = write_history(package, &history, &err);
    if (!ok)
        warn_to(store->warner, "the runs of '%s' were not dated: %s", package->name, err.message);
    history_clear(&history);
    return summary;
}

struct evidence evidence_of(const struct store *store, const struct package *package,
                            struct run_span files, const struct package_status *status,
                            enum evidence_look look)
{
    if (!status->sequence || (status->build_runs && status->runs <= status->build_runs))
        return (struct evidence){.reach = NAN, .cover = NAN};
    const struct history_summary summary =
        summary_of(store, package, files, status->sequence, look);
    const bool this_round = summary.epoch == package->epoch;
    struct evidence evidence = {
        .level = EVIDENCE_THIN,
        .runs = status->runs - status->build_runs,
        .days = summary.earlier_days + summary.days,
        .reach = summary.reach,
        .cover = this_round ? summary.cover : NAN,
        .weight_of_round = this_round ? summary.weight : 0,
    };
    if (this_round && summary.settled)
        evidence.level = EVIDENCE_SETTLED;
    else if (saturating_add(evidence.runs, summary.weight - summary.dated_runs) >= FAIR_RUNS)
        evidence.level = EVIDENCE_GROWING;
    return evidence;
}

bool evidence_scan(struct store *store, const struct package *package, struct evidence *evidence,
                   prof_error *err)
{
    struct run_list list;
    struct package_status status = {0};
    if (!store_lock(store, err))
        return false;
    bool ok = runs_scan(store, &list, err);
    const struct run_span files = runs_of_package(&list, package->name);
    if (ok)
        ok = status_of(store, package, files, &status, err);
    if (ok)
        *evidence = evidence_of(store, package, files, &status, EVIDENCE_RECORD);
    status_clear(&status);
    runs_clear(&list);
    store_unlock(store);
    return ok;
}

/* A share that is not quite nothing, or not quite all, is not rounded to that. */
static double shown_percent(double share)
{
    return share > 0 && share < 1 ? fmin(fmax(round(share * 1000), 1), 999) / 10 : share * 100;
}

static struct path describe_figures(const struct evidence *evidence)
{
    struct path text = path_of("%" PRIu64 " run%s", evidence->runs, evidence->runs == 1 ? "" : "s");
    if (evidence->days)
        text = path_of("%s over %" PRIu64 " day%s", text.s, evidence->days,
                       evidence->days == 1 ? "" : "s");
    if (!isnan(evidence->reach))
        text = path_of("%s; %g%% of the code has run", text.s, shown_percent(evidence->reach));
    if (!isnan(evidence->cover))
        text = path_of("%s; %g%% of the later days' work was new", text.s,
                       shown_percent(1 - evidence->cover));
    return text;
}

struct path evidence_describe(const struct evidence *evidence)
{
    if (evidence->level == EVIDENCE_NONE)
        return path_of("none (no runs)");
    return path_of("%s (%s)", evidence_name(evidence->level), describe_figures(evidence).s);
}

void evidence_warn_if_thin(struct store *store, const struct package *package)
{
    struct evidence evidence;
    if (evidence_scan(store, package, &evidence, NULL) && evidence.level == EVIDENCE_THIN)
        warn_to(store->warner,
                "the profile of '%s' is thin (%s); unless that was typical of its use, more runs "
                "will gain more",
                package->name, describe_figures(&evidence).s);
}
