#include "base/fs.h"
#include "building.h"
#include "trace/record/record.h"

static enum trace_level choose_level(const char *package)
{
    const enum trace_level setting = config_settings(cli_store()->config, package).trace_level;
    return setting == TRACE_OFF ? TRACE_DETAIL : setting;
}

/* The package's latest build in the store, or "". */
static struct path latest_build(const char *package)
{
    struct path build = {""};
    trace_store_find(store_traces_dir(cli_store(), package).s, 0, &build, NULL);
    return build;
}

static void report(const char *package, size_t calls)
{
    if (cli_common.json) {
        struct json json = {.out = stdout};
        json_object(&json, NULL);
        json_str(&json, "package", package);
        json_u64(&json, "calls", calls);
        json_end_object(&json);
    } else if (calls) {
        cli_say("traced %zu call%s; see 'profctl trace report %s'", calls, calls == 1 ? "" : "s",
                package);
    } else {
        cli_warn("no compile was seen, so no trace is stored. If the tree is built already, add "
                 "--clean 'make clean'");
    }
}

static int run(const struct cli_command *self, char **argv)
{
    struct tree_request request = {.mode = MODE_TRACE};
    const char *level = NULL;
    const struct cli_option options[] = {
        BUILDING_OPTIONS(request),
        {"level", 0, "LEVEL", "How much to record: spans, detail, time-report or fine",
         .text = &level},
        {0},
    };
    building_parse(self, options, argv, &request);
    const struct path package = tree_package_name(cli_store(), &request);
    if (!level)
        request.trace_level = choose_level(package.s);
    else if (!trace_level_parse(level, &request.trace_level) || request.trace_level == TRACE_OFF)
        return cli_usage_error(self, "'%s' is not a level to record at", level);

    const struct path earlier = latest_build(package.s);
    struct tree_result result;
    const int status = building_run(&request, &result);
    tree_result_clear(&result);
    if (status != CLI_OK)
        return status;
    const struct path build = latest_build(package.s);
    struct strv calls = {0};
    if (!str_eq(build.s, earlier.s))
        fs_list(build.s, &calls, NULL);
    report(package.s, calls.len);
    strv_free(&calls);
    return CLI_OK;
}

const struct cli_command cmd_trace_record = {
    .name = "trace record",
    .usage = "[-p PKG] [OPTION...] -- BUILD...",
    .summary = "Run a build, and record where its compile time goes",
    .runs_command = true,
    .run = run,
};
