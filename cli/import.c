#include <inttypes.h>

#include "cli.h"
#include "report/json.h"
#include "sharing/import.h"

static void print_json(const struct import_result *result)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_each (outcome, &json, "imports", &result->outcomes) {
        json_str(&json, "file", outcome->path);
        json_str(&json, "package", outcome->package);
        json_bool(&json, "new", outcome->is_new);
        json_u64(&json, "runs", outcome->new_runs);
    }
    json_strs(&json, "rejects", result->rejects.at);
    json_end_object(&json);
}

static void print_text(const struct import_result *result)
{
    vec_each (outcome, &result->outcomes) {
        if (outcome->is_new)
            cli_print("%s: added %" PRIu64 " run%s to %s", outcome->path, outcome->new_runs,
                      outcome->new_runs == 1 ? "" : "s", outcome->package);
        else
            cli_print("%s: its runs are already in %s", outcome->path, outcome->package);
    }
}

static int run(const struct cli_command *self, char **argv)
{
    struct import_request request = {.paths = argv, .weight = 1};
    const struct cli_option options[] = {
        {"package", 'p', "PKG", "The package (default: the bundle's, else the root's name)",
         .text = &request.package},
        {"weight", 0, "W", "Multiply the counts by W", .number = &request.weight},
        {"root", 0, "DIR", "The source root of a compiler's own files", .text = &request.root},
        {"compiler", 0, "CC", "The compiler that those are for", .text = &request.compiler},
        {0},
    };
    if (!cli_parse(self, options, argv))
        return cli_usage_error(self, "name the files to import");
    if (!(request.weight > 0 && request.weight <= 1e9))
        return cli_usage_error(self, "--weight must be above 0, and at most 1e9");
    struct import_result result;
    prof_error err;
    const bool ok = import_files(cli_store(), &request, &result, &err);
    vec_each (reject, &result.rejects)
        cli_say("refused %s", *reject);
    if (ok)
        (cli_common.json ? print_json : print_text)(&result);
    const int status = !ok ? cli_fail(&err) : result.rejects.len ? CLI_FAILED : CLI_OK;
    import_result_clear(&result);
    return status;
}

const struct cli_command cmd_import = {
    .name = "import",
    .usage = "FILE... [-p PKG] [--weight W]",
    .summary = "Add bundles, or a compiler's own profiles, to the store",
    .run = run,
};
