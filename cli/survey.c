#include <math.h>

#include "cli.h"
#include "plan/plan_report.h"
#include "survey/survey.h"

static int run(const struct cli_command *self, char **argv)
{
    struct survey_request request = {.seconds = NAN, .root = "/"};
    bool forever = false;
    const struct cli_option options[] = {
        {"seconds", 0, "S", "How long to watch (default: 60)", .number = &request.seconds},
        {"forever", 0, NULL, "Watch until a signal comes, as the service does", .flag = &forever},
        {"root", 0, "DIR", "Ask the package databases of the system there", .text = &request.root},
        {0},
    };
    if (cli_parse(self, options, argv))
        return cli_usage_error(self, "unexpected argument '%s'", argv[0]);
    if (request.seconds <= 0 || (forever && !isnan(request.seconds)))
        return cli_usage_error(self, "give either --seconds, above 0, or --forever");
    if (isnan(request.seconds))
        request.seconds = forever ? INFINITY : 60;
    if (!forever)
        cli_progress(path_of("surveying for %g s; Ctrl-C ends it sooner", request.seconds).s);
    struct usage seen = {0};
    prof_error err;
    bool ok = survey_run(cli_store(), &request, &seen, &err);
    cli_progress(NULL);
    if (ok)
        ok = (cli_common.json ? usage_print_json : usage_print)(&seen, stdout) || fail_memory(&err);
    usage_clear(&seen);
    return ok ? CLI_OK : cli_fail(&err);
}

const struct cli_command cmd_survey = {
    .name = "survey",
    .usage = "[--seconds S | --forever] [--root DIR]",
    .summary = "Measure which installed packages use the CPU",
    .run = run,
};
