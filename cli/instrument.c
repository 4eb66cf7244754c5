#include "building.h"
#include "training/training.h"

static void report_twins_made(const struct package *package)
{
    cli_say("%s runs %s, and twins take one run in %u (binaries: %zu). Use it, then run 'profctl "
            "optimize'",
            package->name, package->optimized_too ? "optimised" : "plainly", package->one_in,
            package->binaries.len);
    if (training_has_windows(cli_store(), package))
        cli_say("its libraries and services count only during 'profctl training window'");
    vec_each (binary, &package->binaries) {
        const char *obstacle =
            binary->service ? training_obstacle(cli_store(), package, binary) : NULL;
        if (obstacle)
            cli_warn("%s will not be trained: %s", path_base(binary->path), obstacle);
    }
    if (package->twinless.len)
        cli_warn("%zu %s no twin (%s: %s); 'profctl status' lists them", package->twinless.len,
                 package->twinless.len > 1 ? "binaries have" : "binary has",
                 path_base(package->twinless.at->path), package->twinless.at->reason);
}

static void report(const struct tree_result *result)
{
    if (cli_common.json) {
        struct json json = {.out = stdout};
        json_object(&json, NULL);
        building_json(&json, result);
        json_end_object(&json);
    } else if (result->package.one_in > 1 && result->links) {
        report_twins_made(&result->package);
    } else if (result->treated || (result->continued && result->links)) {
        cli_say(
            "%s is instrumented (sources: %zu, binaries: %zu). Use it, then run 'profctl optimize'",
            result->package.name, result->treated, result->package.binaries.len);
    }
}

static int run(const struct cli_command *self, char **argv)
{
    struct tree_request request = {.mode = MODE_INSTRUMENT};
    uint64_t one_in = UINT64_MAX;
    const struct cli_option options[] = {
        BUILDING_OPTIONS(request),
        {"atomic", 0, NULL, "Count exactly in threaded programs, which is slower",
         .flag = &request.atomic},
        {"one-in", 0, "N", "Run at full speed, and count about one run in N", .count = &one_in},
        {0},
    };
    building_parse(self, options, argv, &request);
    if (one_in != UINT64_MAX && (!one_in || one_in > UINT32_MAX))
        return cli_usage_error(self, "--one-in must be from 1 to %u", UINT32_MAX);
    request.one_in = one_in == UINT64_MAX ? 0 : (unsigned)one_in;
    struct tree_result result;
    const int status = building_run(&request, &result);
    if (status == CLI_OK)
        report(&result);
    tree_result_clear(&result);
    return status;
}

const struct cli_command cmd_instrument = {
    .name = "instrument",
    .usage = "[-p PKG] [OPTION...] -- BUILD...",
    .summary = "Run a build so that its binaries record their runs",
    .runs_command = true,
    .run = run,
};
