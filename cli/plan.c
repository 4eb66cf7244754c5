#include "cli.h"
#include "plan/adaptive.h"
#include "plan/plan_report.h"

static void advise(const struct plan *plan)
{
    if (!plan->usage.watched_us)
        cli_say("there has been no survey in %d days; run 'profctl survey', or start "
                "profctl-survey.service",
                USAGE_DAYS);
    const char *manager = adaptive_unwilling_manager(plan);
    if (manager)
        cli_say("'profctl evaluate' starts no training until PROFCTL_MODE=adaptive is set for %s",
                manager);
}

static int run(const struct cli_command *self, char **argv)
{
    const char *html = NULL;
    const struct cli_option options[] = {
        {"html", 0, "FILE", "Write a self-contained page", .text = &html},
        {0},
    };
    if (cli_parse(self, options, argv))
        return cli_usage_error(self, "unexpected argument '%s'", argv[0]);
    struct plan plan;
    prof_error err;
    bool ok = plan_make(cli_store(), EVIDENCE_READ, &plan, &err);
    if (ok && html)
        ok = plan_write_page(&plan, html, &err);
    if (ok && cli_common.json)
        plan_print_json(&plan, stdout);
    else if (ok && !html)
        ok = plan_print(&plan, stdout) || fail_memory(&err);
    fflush(stdout);
    if (ok)
        advise(&plan);
    plan_clear(&plan);
    return ok ? CLI_OK : cli_fail(&err);
}

const struct cli_command cmd_plan = {
    .name = "plan",
    .usage = "[--html FILE]",
    .summary = "Show what the adaptive mode trains, rebuilds or leaves, and why",
    .run = run,
};
