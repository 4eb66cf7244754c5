#include "upkeep/gc.h"
#include "cli.h"
#include "report/table.h"

static void report(const struct gc_result *result)
{
    if (!cli_common.json) {
        printf(
            "run files folded: %zu, shapes dropped: %zu, traces dropped: %zu; size: %s, from %s\n",
            result->folded, result->shapes_dropped, result->traces_dropped,
            table_format(TABLE_BYTES, (double)result->bytes_after).s,
            table_format(TABLE_BYTES, (double)result->bytes_before).s);
        return;
    }
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_u64(&json, "folded", result->folded);
    json_u64(&json, "shapes_dropped", result->shapes_dropped);
    json_u64(&json, "traces_dropped", result->traces_dropped);
    json_u64(&json, "bytes_before", result->bytes_before);
    json_u64(&json, "bytes_after", result->bytes_after);
    json_end_object(&json);
}

static int run(const struct cli_command *self, char **argv)
{
    if (cli_parse(self, NULL, argv))
        return cli_usage_error(self, "unexpected argument '%s'", argv[0]);
    struct gc_result result;
    prof_error err;
    if (!gc_store(cli_store(), &result, &err))
        return cli_fail(&err);
    report(&result);
    if (result.bytes_after > result.bytes_allowed)
        cli_warn(
            "profiles alone exceed max_store_size; raise it, or 'profctl reset' some packages");
    return result.failures ? CLI_FAILED : CLI_OK;
}

const struct cli_command cmd_gc = {
    .name = "gc",
    .usage = "[--json]",
    .summary = "Fold the runs of binaries that are gone, and drop what is out of date",
    .run = run,
};
