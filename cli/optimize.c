#include "building.h"

static int run(const struct cli_command *self, char **argv)
{
    struct tree_request request = {.mode = MODE_OPTIMIZE};
    const struct cli_option options[] = {
        BUILDING_OPTIONS(request),
        {"force", 0, NULL, "Build even if the package has not run enough", .flag = &request.force},
        {0},
    };
    building_parse(self, options, argv, &request);
    struct tree_result result;
    const int status = building_run(&request, &result);
    if (status == CLI_OK && cli_common.json) {
        struct json json = {.out = stdout};
        json_object(&json, NULL);
        building_json(&json, &result);
        json_end_object(&json);
    } else if (status == CLI_OK) {
        building_print_optimized(&result);
    }
    tree_result_clear(&result);
    return status;
}

const struct cli_command cmd_optimize = {
    .name = "optimize",
    .usage = "[-p PKG] [--force] [OPTION...] -- BUILD...",
    .summary = "Run a build with the profile",
    .runs_command = true,
    .run = run,
};
