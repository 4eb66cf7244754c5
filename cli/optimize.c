#include "base/fs.h"
#include "building.h"
#include "package/required_match.h"
#include "sharing/operand.h"

static int build(const struct tree_request *request)
{
    struct tree_result result;
    prof_error err;
    int status = building_run(request, &result);
    if (status == CLI_OK && cli_common.json) {
        struct json json = {.out = stdout};
        json_object(&json, NULL);
        building_json(&json, &result);
        json_end_object(&json);
    } else if (status == CLI_OK) {
        building_print_optimized(&result);
    }
    if (status == CLI_OK && result.package.phase == PHASE_OPTIMIZED &&
        !match_check_required(cli_store(), result.package.name, result.package.matched, &err))
        status = cli_fail(&err);
    tree_result_clear(&result);
    return status;
}

static int build_with_bundle(struct tree_request request, const char *path)
{
    struct profile profile = {0};
    struct path scratch = {""};
    prof_error err;
    request.profile = &profile;
    bool ok = operand_load_bundle(cli_store(), path, &profile, &err);
    if (ok)
        ok = store_or_scratch(cli_store(), &scratch, &err);
    const int status = ok ? build(&request) : cli_fail(&err);
    if (ok && *scratch.s)
        fs_remove_tree(scratch.s, NULL);
    profile_clear(&profile);
    return status;
}

static int run(const struct cli_command *self, char **argv)
{
    struct tree_request request = {.mode = MODE_OPTIMIZE, .warns_if_thin = true};
    const char *bundle = NULL;
    const struct cli_option options[] = {
        BUILDING_OPTIONS(request),
        EFFORT_OPTION,
        {"force", 0, NULL, "Build even if the package has not run enough", .flag = &request.force},
        {"bundle", 0, "FILE", "Use this bundle instead of the store's profile", .text = &bundle},
        {0},
    };
    building_parse(self, options, argv, &request);
    return bundle ? build_with_bundle(request, bundle) : build(&request);
}

const struct cli_command cmd_optimize = {
    .name = "optimize",
    .usage = "[-p PKG] [--force] [--bundle FILE] [OPTION...] -- BUILD...",
    .summary = "Run a build with the profile",
    .runs_command = true,
    .run = run,
};
