#include <math.h>

#include "base/proc.h"
#include "building.h"
#include "package/compare.h"
#include "package/lifecycle.h"
#include "package/status.h"

enum { BAR_WIDTH = 30 };

struct cycle {
    struct tree_request request;
    const char *train, *bench;
    unsigned step, steps;
    struct tree_result result; /* of the last build */
    struct stash plain, optimized;
    struct comparison comparison;
    bool kept_plain;
};

static void announce(struct cycle *cycle, const char *what)
{
    cli_say("[%u/%u] %s", ++cycle->step, cycle->steps, what);
}

static int build(struct cycle *cycle, enum build_mode mode, char *const *command,
                 struct stash *stash)
{
    struct tree_request request = cycle->request;
    request.mode = mode;
    request.command = command;
    cycle->request.clean = NULL; /* later steps know what to remove */
    tree_result_clear(&cycle->result);
    const uint64_t began = clock_now_us();
    const int status = building_run(&request, &cycle->result);
    prof_error err;
    if (status != CLI_OK || !stash)
        return status;
    const struct path root = path_real(request.root ? request.root : ".");
    return stash_take(stash, &cycle->result.outputs, root.s, began, &err) ? CLI_OK : cli_fail(&err);
}

static int train(struct cycle *cycle)
{
    announce(cycle, "training");
    cycle->request.trains = true;
    int status =
        build(cycle, MODE_INSTRUMENT, (char *[]){"sh", "-c", (char *)cycle->train, NULL}, NULL);
    cycle->request.trains = false;
    struct package_status trained;
    prof_error err;
    if (status == CLI_OK && !status_scan(cli_store(), &cycle->result.package, &trained, &err))
        return cli_fail(&err);
    if (status == CLI_OK && trained.state != STATE_READY) {
        cli_say("'%s' did not run the instrumented programs, or too seldom", cycle->train);
        status = CLI_NO_PROFILE;
    }
    if (status != CLI_OK)
        cli_say(
            "the tree is left instrumented; after training it, run 'profctl optimize -- BUILD'");
    return status;
}

static void show_progress(double done)
{
    const int filled = (int)(done * BAR_WIDTH);
    cli_progress(
        path_of("[%-*.*s] %3.0f%%", BAR_WIDTH, filled, "##############################", done * 100)
            .s);
}

static int go_back_to_plain(struct cycle *cycle)
{
    cli_say("the optimised build is slower, so the plain one is built again");
    cycle->kept_plain = true;
    const int status = build(cycle, MODE_PLAIN, cycle->request.command, NULL);
    prof_error err;
    if (status == CLI_OK && !package_skip(cli_store(), cycle->result.package.name,
                                          "its optimised build was slower", &err))
        return cli_fail(&err);
    return status;
}

static int measure(struct cycle *cycle)
{
    announce(cycle, "measuring");
    const struct compare_request request = {cycle->bench, &cycle->plain, &cycle->optimized,
                                            show_progress};
    prof_error err;
    if (!compare_builds(&request, &cycle->comparison, &err))
        return cli_fail(&err);
    cli_progress(NULL);
    return comparison_is_clearly_slower(&cycle->comparison) ? go_back_to_plain(cycle) : CLI_OK;
}

static int run_cycle(struct cycle *cycle)
{
    char *const *command = cycle->request.command;
    announce(cycle, "building with counters");
    int status = build(cycle, MODE_INSTRUMENT, command, NULL);
    if (status == CLI_OK)
        status = train(cycle);
    if (status == CLI_OK && cycle->bench) {
        announce(cycle, "building plainly, for comparison");
        status = build(cycle, MODE_PLAIN, command, &cycle->plain);
    }
    if (status != CLI_OK)
        return status;
    announce(cycle, "building with the profile");
    status = build(cycle, MODE_OPTIMIZE, command, cycle->bench ? &cycle->optimized : NULL);
    return status == CLI_OK && cycle->bench ? measure(cycle) : status;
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
    if (!cli_common.json) {
        building_print_optimized(&cycle->result);
        if (cycle->bench)
            print_comparison(&cycle->comparison);
        if (cycle->kept_plain)
            puts("The plain build is left in place.");
        return;
    }
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    building_json(&json, &cycle->result);
    json_str(&json, "kept", cycle->kept_plain ? "plain" : "optimized");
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
    struct cycle cycle = {0};
    const struct cli_option options[] = {
        {"train", 0, "CMD", "A shell command that uses the programs", .text = &cycle.train},
        {"bench", 0, "CMD", "A shell command to time on the plain and optimised builds",
         .text = &cycle.bench},
        BUILDING_OPTIONS(cycle.request),
        {"atomic", 0, NULL, "Count exactly in threaded programs, which is slower",
         .flag = &cycle.request.atomic},
        {0},
    };
    building_parse(self, options, argv, &cycle.request);
    if (!cycle.train)
        return cli_usage_error(self, "--train is required");
    cycle.steps = cycle.bench ? 5 : 3;
    const int status = run_cycle(&cycle);
    if (status == CLI_OK)
        report(&cycle);
    stash_clear(&cycle.plain);
    stash_clear(&cycle.optimized);
    tree_result_clear(&cycle.result);
    return status;
}

const struct cli_command cmd_auto = {
    .name = "auto",
    .usage = "[-p PKG] --train CMD [--bench CMD] [--clean CMD] [OPTION...] -- BUILD...",
    .summary = "Instrument, train and optimise in one go",
    .runs_command = true,
    .run = run,
};
