#include "bundle/combine.h"
#include "cli.h"
#include "report/json.h"

static void report(const struct combination *result, const char *output)
{
    struct json json = {.out = stdout};
    if (!cli_common.json) {
        cli_say("merged %zu bundle%s into %s", result->merged, result->merged == 1 ? "" : "s",
                output);
        if (result->repeated)
            cli_say("%zu more had only runs that were in those", result->repeated);
        return;
    }
    json_object(&json, NULL);
    json_str(&json, "package", result->bundle.package);
    json_u64(&json, "merged", result->merged);
    json_u64(&json, "repeated", result->repeated);
    json_strs(&json, "rejects", result->rejects.at);
    json_end_object(&json);
}

static int run(const struct cli_command *self, char **argv)
{
    const char *output = NULL;
    bool normalize = false;
    const struct cli_option options[] = {
        {"output", 'o', "FILE", "Write the bundle here", .text = &output},
        {"normalize", 0, NULL, "Give every input the same weight", .flag = &normalize},
        {0},
    };
    if (!cli_parse(self, options, argv) || !output)
        return cli_usage_error(self, "name the bundles, and the output with -o");
    struct combination result = {0};
    prof_error err;
    bool ok = bundles_combine(argv, normalize, &cli_warner, &result, &err);
    if (ok)
        ok = bundle_write(&result.bundle, output, &err);
    vec_each (reject, &result.rejects)
        cli_say("refused %s", *reject);
    if (ok)
        report(&result, output);
    const int status = !ok ? cli_fail(&err) : result.rejects.len ? CLI_FAILED : CLI_OK;
    combination_clear(&result);
    return status;
}

const struct cli_command cmd_merge = {
    .name = "merge",
    .usage = "-o FILE FILE... [--normalize]",
    .summary = "Combine bundles, with no store",
    .run = run,
};
