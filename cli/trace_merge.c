#include <inttypes.h>

#include "cli.h"
#include "report/json.h"
#include "trace/merge.h"
#include "trace_operands.h"

static void tell(const char *output, const struct merge_result *result)
{
    if (!cli_common.json) {
        cli_say("wrote %s (spans: %" PRIu64 ", too short: %" PRIu64 ", lanes: %" PRIu32 ")", output,
                result->spans, result->too_short, result->lanes);
        return;
    }
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_u64(&json, "spans", result->spans);
    json_u64(&json, "too_short", result->too_short);
    json_u64(&json, "lanes", result->lanes);
    json_end_object(&json);
}

static int run(const struct cli_command *self, char **argv)
{
    const char *output = NULL;
    double shortest_us = 0;
    const struct cli_option options[] = {
        {"output", 'o', "FILE", "Write this file; compressed if it ends in .gz", .text = &output},
        {"min-duration", 0, "US", "Leave out spans under US microseconds", .number = &shortest_us},
        {0},
    };
    const size_t count = cli_parse(self, options, argv);
    if (!count)
        return cli_usage_error(self, "name a package, a trace or a folder of traces");
    if (!output)
        return cli_usage_error(self, "name the file to write with -o");
    if (!(shortest_us >= 0))
        return cli_usage_error(self, "--min-duration cannot be negative");

    prof_error err;
    struct trace_inputs inputs = {0};
    struct merge_result result;
    bool ok = trace_add_operands(&inputs, argv, count, &err);
    if (ok)
        ok = trace_merge(&inputs, output, shortest_us, &result, &cli_warner, &err);
    trace_inputs_free(&inputs);
    if (!ok)
        return cli_fail(&err);
    tell(output, &result);
    return CLI_OK;
}

const struct cli_command cmd_trace_merge = {
    .name = "trace merge",
    .usage = "[OPTION...] PKG|PATH... -o FILE",
    .summary = "Write traces as one timeline for Perfetto, chrome://tracing or speedscope",
    .run = run,
};
