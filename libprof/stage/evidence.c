#include "stage/evidence.h"

#include "package/required_match.h"

static bool is_optimized(const struct stage *stage)
{
    return stage->package.phase == PHASE_OPTIMIZED && stage->files != FILES_WITH_COUNTERS;
}

static struct path describe(const struct stage *stage)
{
    const struct package *package = &stage->package;
    const struct path applied =
        path_of("%.1f%% of the profile applied", match_percent(package->matched));
    if (package->phase == PHASE_INSTRUMENTED)
        return package->optimized_too ? path_of("instrumented, and %s", applied.s)
                                      : path_of("instrumented");
    if (stage->files == FILES_WITH_COUNTERS)
        return path_of("instrumented, since its files hold the counters of an earlier build");
    if (is_optimized(stage))
        return path_of("optimized, %s", applied.s);
    if (*package->reason)
        return path_of("plain, since %s", package->reason);
    return path_of("%s", stage->session.mode == MODE_TRACE ? "plain, and traced" : "plain");
}

struct path evidence_line(const struct stage *stage)
{
    const struct package *package = &stage->package;
    return path_of("%s%s%s: %s", package->name, *package->version ? " " : "", package->version,
                   describe(stage).s);
}

struct path evidence_mark(const struct stage *stage)
{
    return is_optimized(stage) ? path_of("optimized %.1f", match_percent(stage->package.matched))
                               : path_of("%s", "");
}

bool evidence_check(const struct store *store, const struct stage *stage, prof_error *err)
{
    /* A recipe's own bundle is a profile, even if it could not be read. */
    if (!stage->hermetic && stage->package.phase != PHASE_OPTIMIZED)
        return true;
    return match_check_required(store, stage->package.name,
                                is_optimized(stage) ? stage->package.matched : 0, err);
}
