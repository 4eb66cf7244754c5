#include "cli.h"
#include "plan/distribution.h"
#include "report/json.h"

static int run(const struct cli_command *self, char **argv)
{
    if (!cli_parse(self, NULL, argv))
        return cli_usage_error(self, "name an installed package");
    struct strv done = {0};
    int status = CLI_OK;
    for (char **name = argv; *name; name++) {
        prof_error err;
        if (distribution_restore(cli_store(), *name, &err)) {
            cli_say("%s is the distribution's build again; its profile is kept", *name);
            strv_add(&done, *name);
        } else {
            status = cli_fail(&err);
        }
    }
    if (cli_common.json) {
        struct json json = {.out = stdout};
        json_object(&json, NULL);
        json_strs(&json, "restored", done.at);
        json_end_object(&json);
    }
    strv_free(&done);
    return status;
}

const struct cli_command cmd_restore = {
    .name = "restore",
    .usage = "PKG...",
    .summary = "Put the distribution's own build of a package back",
    .run = run,
};
