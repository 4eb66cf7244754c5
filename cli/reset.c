#include "upkeep/reset.h"
#include "cli.h"
#include "report/json.h"

static int run(const struct cli_command *self, char **argv)
{
    if (!cli_parse(self, NULL, argv))
        return cli_usage_error(self, "name the package to forget");
    struct strv done = {0};
    int status = CLI_OK;
    for (char **name = argv; *name; name++) {
        prof_error err;
        if (reset_package(cli_store(), *name, &err))
            strv_add(&done, *name);
        else
            status = cli_fail(&err);
    }
    struct json json = {.out = stdout};
    if (cli_common.json) {
        json_object(&json, NULL);
        json_strs(&json, "reset", done.at);
        json_end_object(&json);
    }
    for (size_t i = 0; !cli_common.json && i < done.len; i++)
        cli_say("forgot %s", done.at[i]);
    strv_free(&done);
    return status;
}

const struct cli_command cmd_reset = {
    .name = "reset",
    .usage = "PKG...",
    .summary = "Forget a package, with its runs and its profile",
    .run = run,
};
