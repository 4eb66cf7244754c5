#include <stdio.h>

#include "cli.h"

static int run(const struct cli_command *self, char **argv)
{
    if (cli_parse(self, NULL, argv))
        return cli_usage_error(self, "unexpected argument '%s'", argv[0]);
    puts(cli_common.json ? "{\"version\":\"" PROFCTL_VERSION "\"}" : "profctl " PROFCTL_VERSION);
    return CLI_OK;
}

const struct cli_command cmd_version = {
    .name = "version",
    .usage = "[--json]",
    .summary = "Print the version",
    .run = run,
};
