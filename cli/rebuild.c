#include "evaluate.h"

#include <stdlib.h>

static int run(const struct cli_command *self, char **argv)
{
    const char *chosen = getenv("PROFCTL_MODE");
    struct evaluate_request request = {.names = argv, .mode = "auto"};
    if (chosen && str_matches(chosen, "instrument optimize"))
        request.mode = chosen;
    const struct cli_option options[] = {
        {"install", 0, NULL, "Install it, what its build needs, and its later builds",
         .flag = &request.install},
        {"mode", 0, "MODE", "auto (the default), instrument or optimize", .text = &request.mode},
        {"pretend", 0, NULL, "Only show the plan", .flag = &request.pretend},
        {0},
    };
    if (!cli_parse(self, options, argv))
        return cli_usage_error(self, "name an installed package");
    if (!str_matches(request.mode, "auto instrument optimize"))
        return cli_usage_error(self, "the mode is auto, instrument or optimize, not '%s'",
                               request.mode);
    return cli_evaluate(self, &request);
}

const struct cli_command cmd_rebuild = {
    .name = "rebuild",
    .usage = "PKG... [--install] [--mode MODE] [--pretend]",
    .summary = "Build an installed package from its distribution's source",
    .run = run,
};
