#include <math.h>

#include "building.h"
#include "tree/cycle.h"

enum { BAR_WIDTH = 30 };

static void announce(const struct cycle *cycle)
{
    static const char *const doings[] = {"building with counters", "training",
                                         "building plainly, for comparison",
                                         "building with the profile", "measuring"};
    const unsigned number = cycle->step + (cycle->bench || cycle->step < STEP_PLAIN);
    if (cycle->step == STEP_BACK_TO_PLAIN)
        cli_say("the optimised build is slower, so the plain one is built again");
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
    return status == CLI_OK ? CLI_NO_PROFILE : status;
}

static void print_comparison(const struct comparison *comparison)
{
    if (comparison->low <= 0 && comparison->high >= 0)
        fputs("Benchmark: no measurable difference", stdout);
    else
        printf("Benchmark: %.1f%% %s", fabs(comparison->gain) * 100,
               comparison->gain > 0 ? "faster" : "slower");
    printf(" (95%% confidence interval %+.1f%% to %+.1f%%, %zu pairs of runs)\n",
           comparison->low * 100, comparison->high * 100, comparison->pairs);
}

static void report(const struct cycle *cycle)
{
    const bool kept_plain = cycle->step == STEP_BACK_TO_PLAIN;
    if (!cli_common.json) {
        building_print_optimized(&cycle->result);
        if (cycle->bench)
            print_comparison(&cycle->comparison);
        if (kept_plain)
            puts("The plain build is left in place.");
        return;
    }
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    building_json(&json, &cycle->result);
    json_str(&json, "kept", kept_plain ? "plain" : "optimized");
    if (cycle->bench) {
        json_object(&json, "bench");
        json_double(&json, "gain", cycle->comparison.gain);
        json_double(&json, "low", cycle->comparison.low);
        json_double(&json, "high", cycle->comparison.high);
        json_u64(&json, "pairs", cycle->comparison.pairs);
        json_end_object(&json);
    }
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
