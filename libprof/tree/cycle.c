#include "tree/cycle.h"

#include "base/proc.h"
#include "package/commit.h"
#include "package/effort.h"
#include "package/status.h"

enum cycle_step cycle_next(enum cycle_step step, struct step_outcome outcome, bool measures)
{
    if (outcome.steps_down)
        return STEP_OPTIMIZE;
    /* Where the build only configures, the training command may still compile. */
    if (outcome.verdict != BUILD_DONE &&
        !(outcome.verdict == BUILD_ONLY_CONFIGURED && step == STEP_INSTRUMENT))
        return STEP_STOPPED;
    switch (step) {
    case STEP_INSTRUMENT:
        return STEP_TRAIN;
    case STEP_TRAIN:
        return !outcome.is_trained ? STEP_STOPPED : measures ? STEP_PLAIN : STEP_OPTIMIZE;
    case STEP_PLAIN:
        return STEP_OPTIMIZE;
    case STEP_OPTIMIZE:
    case STEP_CHECK:
        return outcome.needs_check ? STEP_CHECK : measures ? STEP_MEASURE : STEP_DONE;
    case STEP_MEASURE:
        return outcome.is_slower ? STEP_BACK_TO_PLAIN : STEP_DONE;
    default:
        return STEP_DONE;
    }
}

bool cycle_cleaning_helps(enum cycle_step step, enum build_verdict verdict)
{
    return step != STEP_INSTRUMENT && step != STEP_TRAIN &&
           (verdict == BUILD_NO_COMPILE || verdict == BUILD_ONLY_CONFIGURED ||
            verdict == BUILD_KEPT_COUNTERS);
}

static bool run_request(struct cycle *cycle, const struct tree_request *request, prof_error *err)
{
    tree_result_clear(&cycle->result);
    if (!tree_build(cycle->store, request, &cycle->result, err))
        return false;
    cycle->outcome.verdict = build_verdict(request->mode, &cycle->result);
    return true;
}

/* After the first build profctl knows what to remove, so it cleans only if that is not enough. */
static bool build(struct cycle *cycle, enum build_mode mode, struct stash *stash, prof_error *err)
{
    const uint64_t began = clock_now_us();
    struct tree_request request = cycle->request;
    request.mode = mode;
    request.one_in = 1; /* every run is training */
    if (cycle->step != STEP_INSTRUMENT)
        request.clean = NULL;
    if (!run_request(cycle, &request, err))
        return false;
    if (cycle->request.clean && cycle_cleaning_helps(cycle->step, cycle->outcome.verdict)) {
        request.clean = cycle->request.clean;
        if (!run_request(cycle, &request, err))
            return false;
    }
    cycle->built(&request, &cycle->result);
    if (!stash || !cycle->bench || cycle->outcome.verdict != BUILD_DONE)
        return true;
    const struct path root = path_real(request.root ? request.root : ".");
    stash_clear(stash);
    *stash = (struct stash){0};
    return stash_take(stash, &cycle->result.outputs, root.s, began, err);
}

static bool run_training(struct cycle *cycle, enum build_mode mode, prof_error *err)
{
    struct tree_request request = cycle->request;
    request.mode = mode;
    request.command = (char *[]){"sh", "-c", (char *)cycle->train, NULL};
    request.clean = NULL;
    request.trains = true;
    request.one_in = 1;
    if (!run_request(cycle, &request, err))
        return false;
    cycle->built(&request, &cycle->result);
    return true;
}

static bool train(struct cycle *cycle, prof_error *err)
{
    struct package_status before, status;
    if (!status_scan(cycle->store, &cycle->result.package, &before, err))
        return false;
    if (!run_training(cycle, MODE_INSTRUMENT, err))
        return false;
    if (cycle->outcome.verdict != BUILD_DONE)
        return true;
    if (!status_scan(cycle->store, &cycle->result.package, &status, err))
        return false;
    /* `--train true` says that the build's own tests are the training. */
    const bool has_run =
        status.sequence > before.sequence || str_matches(cycle->train, "true /*/true :");
    cycle->outcome.is_trained = status.state == STATE_READY && has_run;
    return true;
}

static bool limit_effort(struct cycle *cycle, enum effort limit, prof_error *err)
{
    cycle->request.effort = limit;
    return package_limit_effort(cycle->store, cycle->result.package.name, limit, err);
}

/* A new training gives every effort a new chance. */
static bool optimize(struct cycle *cycle, prof_error *err)
{
    const struct package *package = &cycle->result.package;
    if (cycle->request.effort == EFFORT_NONE && !limit_effort(cycle, EFFORT_NONE, err))
        return false;
    cycle->outcome.needs_check =
        config_settings(cycle->store->config, package->name).effort == EFFORT_MAX;
    return build(cycle, MODE_OPTIMIZE, &cycle->optimized, err);
}

/* If the training passes, the result stays the build's. */
static bool check(struct cycle *cycle, prof_error *err)
{
    struct tree_result built = cycle->result;
    cycle->result = (struct tree_result){0};
    const bool ran = run_training(cycle, MODE_OPTIMIZE, err);
    if (ran && cycle->outcome.verdict == BUILD_DONE) {
        tree_result_clear(&cycle->result);
        cycle->result = built;
        return true;
    }
    tree_result_clear(&built);
    if (!ran || proc_interrupted())
        return ran;
    const enum effort failed = cycle->request.effort ? cycle->request.effort : EFFORT_MAX;
    cycle->outcome.steps_down = failed > EFFORT_STANDARD;
    return limit_effort(cycle, failed - 1, err);
}

static bool measure(struct cycle *cycle, prof_error *err)
{
    const struct compare_request request = {cycle->bench, &cycle->plain, &cycle->optimized,
                                            cycle->progress};
    if (!compare_builds(&request, &cycle->comparison, err))
        return false;
    cycle->outcome.is_slower = comparison_is_clearly_slower(&cycle->comparison);
    return package_note_gain(cycle->store, cycle->result.package.name, &cycle->comparison, err);
}

static bool go_back_to_plain(struct cycle *cycle, prof_error *err)
{
    if (!build(cycle, MODE_PLAIN, NULL, err))
        return false;
    return cycle->outcome.verdict != BUILD_DONE ||
           package_skip(cycle->store, cycle->result.package.name, "its optimised build was slower",
                        err);
}

static bool run_step(struct cycle *cycle, prof_error *err)
{
    switch (cycle->step) {
    case STEP_INSTRUMENT:
        return build(cycle, MODE_INSTRUMENT, NULL, err);
    case STEP_TRAIN:
        return train(cycle, err);
    case STEP_PLAIN:
        return build(cycle, MODE_PLAIN, &cycle->plain, err);
    case STEP_OPTIMIZE:
        return optimize(cycle, err);
    case STEP_CHECK:
        return check(cycle, err);
    case STEP_MEASURE:
        return measure(cycle, err);
    default:
        return go_back_to_plain(cycle, err);
    }
}

bool cycle_run(struct cycle *cycle, bool *finished, prof_error *err)
{
    enum cycle_step next = STEP_INSTRUMENT;
    while (next != STEP_DONE && next != STEP_STOPPED) {
        cycle->step = next;
        cycle->outcome = (struct step_outcome){0};
        cycle->begins(cycle);
        if (!run_step(cycle, err))
            return false;
        next = cycle_next(cycle->step, cycle->outcome, cycle->bench != NULL);
    }
    *finished = next == STEP_DONE;
    return true;
}

void cycle_clear(struct cycle *cycle)
{
    stash_clear(&cycle->plain);
    stash_clear(&cycle->optimized);
    tree_result_clear(&cycle->result);
}
