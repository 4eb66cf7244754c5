#include "base/proc.h"
#include "building.h"
#include "tree/cycle.h"
#include "view/effort.h"

enum { BAR_WIDTH = 30 };

static void announce(const struct cycle *cycle)
{
    static const char *const doings[] = {"building with counters", "training",
                                         "building plainly, for comparison",
                                         "building with the profile", "measuring"};
    const unsigned number = cycle->step + (cycle->bench || cycle->step < STEP_PLAIN);
    if (cycle->step == STEP_BACK_TO_PLAIN)
        cli_say("the optimised build is slower, so the plain one is built again");
    else if (cycle->step == STEP_CHECK)
        cli_say("running the training again, to check the optimised build");
    else if (cycle->request.effort != EFFORT_NONE && cycle->step == STEP_OPTIMIZE)
        cli_say("the training failed at effort %s, so stepping down to %s",
                effort_name(cycle->request.effort + 1), effort_name(cycle->request.effort));
    else
        cli_say("[%u/%u] %s", number, cycle->bench ? 5 : 3, doings[cycle->step]);
}

static void show_progress(double done)
{
    const int filled = (int)(done * BAR_WIDTH);
    cli_progress(
        path_of("[%-*.*s] %3.0f%%", BAR_WIDTH, filled, "##############################", done * 100)
            .s);
}

static int explain_stop(const struct cycle *cycle)
{
    const int status = building_status(cycle->outcome.verdict, &cycle->result);
    if (cycle->step == STEP_TRAIN && cycle->outcome.verdict == BUILD_DONE)
        cli_say("'%s' did not run the instrumented programs, or too seldom", cycle->train);
    if (cycle->step == STEP_TRAIN && cycle->result.package.phase == PHASE_INSTRUMENTED)
        cli_say(
            "the tree is left instrumented; after training it, run 'profctl optimize -- BUILD'");
    if (cycle->step == STEP_CHECK && !proc_interrupted())
        cli_say("the training fails at every effort: do not use this build unless '%s' cannot "
                "be run twice",
                cycle->train);
    return status == CLI_OK ? CLI_NO_PROFILE : status;
}

static void report(const struct cycle *cycle)
{
    const bool kept_plain = cycle->step == STEP_BACK_TO_PLAIN;
    if (!cli_common.json) {
        building_print_optimized(&cycle->result);
        if (cycle->bench) {
            fputs("Benchmark: ", stdout);
            report_gain(stdout, &cycle->comparison);
        }
        if (kept_plain)
            puts("The plain build is left in place.");
        return;
    }
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    building_json(&json, &cycle->result);
    json_str(&json, "kept", kept_plain ? "plain" : "optimized");
    if (cycle->bench)
        report_gain_json(&json, "bench", &cycle->comparison);
    json_end_object(&json);
}

static int run(const struct cli_command *self, char **argv)
{
    struct cycle cycle = {.begins = announce, .built = building_explain, .progress = show_progress};
    const struct cli_option options[] = {
        {"train", 0, "CMD", "A shell command that uses the programs", .text = &cycle.train},
        {"bench", 0, "CMD", "A shell command to time on the plain and optimised builds",
         .text = &cycle.bench},
        EFFORT_OPTION,
        BUILDING_OPTIONS(cycle.request),
        {"atomic", 0, NULL, "Count exactly in threaded programs, which is slower",
         .flag = &cycle.request.atomic},
        {0},
    };
    building_parse(self, options, argv, &cycle.request);
    if (!cycle.train)
        return cli_usage_error(self, "--train is required");
    cycle.store = cli_store();
    const char *const bench =
        config_settings(cycle.store->config, tree_package_name(cycle.store, &cycle.request).s)
            .bench;
    if (!cycle.bench && *bench)
        cycle.bench = bench;
    bool finished = false;
    prof_error err;
    int status = CLI_OK;
    if (!cycle_run(&cycle, &finished, &err))
        status = cli_fail(&err);
    else if (!finished)
        status = explain_stop(&cycle);
    cli_progress(NULL);
    if (status == CLI_OK)
        report(&cycle);
    cycle_clear(&cycle);
    return status;
}

const struct cli_command cmd_auto = {
    .name = "auto",
    .usage = "[-p PKG] --train CMD [--bench CMD] [--clean CMD] [OPTION...] -- BUILD...",
    .summary = "Instrument, train and optimise in one go",
    .runs_command = true,
    .run = run,
};
