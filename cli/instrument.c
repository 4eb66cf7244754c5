#include "building.h"

static void report(const struct tree_result *result)
{
    if (cli_common.json) {
        struct json json = {.out = stdout};
        json_object(&json, NULL);
        building_json(&json, result);
        json_end_object(&json);
    } else if (result->treated || (result->continued && result->links)) {
        cli_say(
            "%s is instrumented (sources: %zu, binaries: %zu). Use it, then run 'profctl optimize'",
            result->package.name, result->treated, result->package.binaries.len);
    }
}

static int run(const struct cli_command *self, char **argv)
{
    struct tree_request request = {.mode = MODE_INSTRUMENT};
    const struct cli_option options[] = {
        BUILDING_OPTIONS(request),
        {"atomic", 0, NULL, "Count exactly in threaded programs, which is slower",
         .flag = &request.atomic},
        {0},
    };
    building_parse(self, options, argv, &request);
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
