#include "upkeep/verify.h"

#include <inttypes.h>

#include "base/vec.h"
#include "cli.h"
#include "report/escape.h"
#include "report/json.h"

static void report(const struct store_check *check)
{
    if (cli_common.json) {
        struct json json = {.out = stdout};
        json_object(&json, NULL);
        json_u64(&json, "packages", check->packages);
        json_u64(&json, "run_files", check->run_files);
        json_u64(&json, "torn_records", check->torn);
        json_strs(&json, "problems", check->problems.at);
        json_end_object(&json);
        return;
    }
    vec_each (problem, &check->problems) {
        escape_terminal(stdout, *problem);
        putchar('\n');
    }
    printf("packages: %zu, run files: %zu, unfinished records: %" PRIu64 ", problems: %zu\n",
           check->packages, check->run_files, check->torn, check->problems.len);
}

static int run(const struct cli_command *self, char **argv)
{
    if (cli_parse(self, NULL, argv))
        return cli_usage_error(self, "unexpected argument '%s'", argv[0]);
    struct store_check check;
    prof_error err;
    const bool ok = verify_store(cli_store(), &check, &err);
    if (ok)
        report(&check);
    const int status = !ok ? cli_fail(&err) : check.problems.len ? CLI_FAILED : CLI_OK;
    strv_free(&check.problems);
    return status;
}

const struct cli_command cmd_verify = {
    .name = "verify",
    .usage = "[--json]",
    .summary = "Check everything in the store",
    .run = run,
};
