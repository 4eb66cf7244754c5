#include "base/path.h"
#include "cli.h"
#include "trace/report.h"
#include "trace/timeline.h"
#include "trace_operands.h"

struct report_forms {
    const char *html;
    bool csv;
    uint64_t top;
};

static bool write_report(const struct trace_summary *summary, const struct report_forms *request,
                         char *const *operands, prof_error *err)
{
    if (request->html) {
        const struct path title =
            path_of("Compile time of %s%s", operands[0], operands[1] ? " and others" : "");
        if (!trace_report_html(summary, title.s, request->html, err))
            return false;
        cli_say("wrote %s", request->html);
    }
    if (cli_common.json)
        return trace_report_json(summary, stdout, err);
    if (request->csv)
        return trace_report_csv(summary, stdout, err);
    return request->html || trace_report_text(summary, request->top, stdout, err);
}

static int run(const struct cli_command *self, char **argv)
{
    struct report_forms request = {.top = TRACE_DEFAULT_TOP};
    const char *by = "module";
    const struct cli_option options[] = {
        {"by", 0, "WHAT", "Split each phase by file, module (the default) or function",
         .text = &by},
        {"top", 0, "N", "Show N rows of each table (default 10)", .count = &request.top},
        {"csv", 0, NULL, "Report in CSV", .flag = &request.csv},
        {"html", 0, "FILE", "Write a page with a timeline", .text = &request.html},
        {0},
    };
    const size_t count = cli_parse(self, options, argv);
    const int subject = str_index(by, "function module file");
    struct trace_summary summary = {.subject = (enum trace_subject)subject};
    if (!count)
        return cli_usage_error(self, "name a package, a trace or a folder of traces");
    if (subject < 0)
        return cli_usage_error(self, "--by takes file, module or function, not '%s'", by);
    if (request.csv && cli_common.json)
        return cli_usage_error(self, "choose either --csv or --json");

    prof_error err;
    summary.timeline = request.html ? timeline_new() : NULL;
    bool ok = request.html && !summary.timeline ? fail_memory(&err)
                                                : trace_summarise(&summary, argv, count, &err);
    if (ok)
        ok = write_report(&summary, &request, argv, &err);
    timeline_free(summary.timeline);
    trace_summary_free(&summary);
    return ok ? CLI_OK : cli_fail(&err);
}

const struct cli_command cmd_trace_report = {
    .name = "trace report",
    .usage = "[OPTION...] PKG|PATH...",
    .summary = "Show where a build's compile time went",
    .run = run,
};
