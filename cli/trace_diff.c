#include <math.h>

#include "cli.h"
#include "trace/diff.h"
#include "trace_operands.h"

static int run(const struct cli_command *self, char **argv)
{
    double threshold = INFINITY;
    uint64_t top = TRACE_DEFAULT_TOP;
    const struct cli_option options[] = {
        {"threshold", 0, "PERCENT", "Fail if B's compile time is more than PERCENT above A's",
         .number = &threshold},
        {"top", 0, "N", "Show N rows of each table (default 10)", .count = &top},
        {0},
    };
    if (cli_parse(self, options, argv) != 2)
        return cli_usage_error(self, "name two builds: packages, traces or folders of traces");

    prof_error err;
    struct trace_summary before = {.subject = SUBJECT_FILE}, after = {.subject = SUBJECT_FILE};
    bool ok = trace_summarise(&before, &argv[0], 1, &err);
    if (ok)
        ok = trace_summarise(&after, &argv[1], 1, &err);
    if (ok)
        ok = cli_common.json ? trace_diff_json(&before, &after, stdout, &err)
                             : trace_diff_text(&before, &after, top, stdout, &err);
    const double growth = trace_diff_growth(&before, &after);
    trace_summary_free(&before);
    trace_summary_free(&after);
    if (!ok)
        return cli_fail(&err);
    if (growth <= threshold / 100)
        return CLI_OK;
    cli_say("compile time grew by %.1f%%, more than the threshold of %g%%", 100 * growth,
            threshold);
    return CLI_FAILED;
}

const struct cli_command cmd_trace_diff = {
    .name = "trace diff",
    .usage = "[OPTION...] A B",
    .summary = "Show what became slower to compile between two builds",
    .run = run,
};
