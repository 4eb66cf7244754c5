#include "sharing/fetch.h"
#include "cli.h"
#include "report/json.h"

static int fetch_one(const char *name, struct json *json)
{
    bool changed = false;
    prof_error err;
    const bool ok = fetch_package(cli_store(), name, &changed, &err);
    if (cli_common.json) {
        json_object(json, NULL);
        json_str(json, "name", name);
        json_bool(json, "changed", ok && changed);
        json_str(json, "error", ok ? NULL : err.message);
        json_end_object(json);
    } else if (ok) {
        cli_print("%s: %s", name, changed ? "fetched" : "up to date");
    }
    return ok ? CLI_OK : cli_fail(&err);
}

static int run(const struct cli_command *self, char **argv)
{
    if (!cli_parse(self, NULL, argv))
        return cli_usage_error(self, "name the packages to fetch");
    struct json json = {.out = stdout};
    if (cli_common.json) {
        json_object(&json, NULL);
        json_array(&json, "packages");
    }
    int status = CLI_OK;
    for (; *argv; argv++) {
        const int outcome = fetch_one(*argv, &json);
        if (outcome != CLI_OK && status != CLI_FAILED)
            status = outcome;
    }
    if (cli_common.json) {
        json_end_array(&json);
        json_end_object(&json);
    }
    return status;
}

const struct cli_command cmd_fetch = {
    .name = "fetch",
    .usage = "PKG...",
    .summary = "Take packages' profiles from the configured repository",
    .run = run,
};
