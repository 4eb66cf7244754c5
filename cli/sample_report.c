#include <stdio.h>

#include "base/path.h"
#include "cli.h"
#include "manager/owners.h"
#include "sample/format.h"
#include "sample/report.h"

struct report_arguments {
    const char *html, *by, *root;
    uint64_t limit;
    bool folded;
};

static bool show(const struct report_arguments *given, char *const *paths,
                 const struct summary *summary, const struct hot_packages *packages,
                 prof_error *err)
{
    const struct path title =
        path_of("Samples in %s%s", path_base(paths[0]), paths[1] ? " and others" : "");
    if (given->html && !sample_write_html(summary, packages, title.s, given->html, err))
        return false;
    if (given->folded)
        return sample_write_folded(summary, stdout, err);
    if (cli_common.json)
        sample_write_json(summary, packages, stdout);
    else if (given->html)
        cli_say("wrote %s", given->html);
    else
        return sample_write_text(summary, packages, given->limit ? (size_t)given->limit : SIZE_MAX,
                                 stdout, err);
    return true;
}

static int report(const struct report_arguments *given, char *const *paths)
{
    const bool by_package = str_eq(given->by, "package");
    prof_error err;
    struct recording recording = {0};
    struct summary summary = {0};
    struct hot_packages packages = {0};
    bool ok = recording_load(paths, &cli_warner, &recording, &err);
    if (ok)
        ok = summary_build(&summary, &recording, &err);
    if (ok && by_package)
        ok = packages_build(&packages, &summary, owners_find, given->root, &cli_warner, &err);
    if (ok) {
        summary_check_files(&summary);
        sample_warn_of_losses(&recording, &cli_warner);
        ok = show(given, paths, &summary, by_package ? &packages : NULL, &err);
    }
    packages_free(&packages);
    summary_free(&summary);
    recording_free(&recording);
    return ok ? CLI_OK : cli_fail(&err);
}

static int run(const struct cli_command *self, char **argv)
{
    struct report_arguments given = {.by = "function", .root = "/", .limit = 20};
    const struct cli_option options[] = {
        {"folded", 0, NULL, "Print one line for each stack, for other tools",
         .flag = &given.folded},
        {"html", 0, "FILE", "Write a page with a flame graph", .text = &given.html},
        {"by", 0, "function|package", "What to add the samples up by", .text = &given.by},
        {"root", 0, "DIR", "With --by package, the system whose packages are meant",
         .text = &given.root},
        {"limit", 0, "N", "Rows in each list (20); 0 shows everything", .count = &given.limit},
        {0},
    };
    if (!cli_parse(self, options, argv))
        return cli_usage_error(self, "name a recording");
    if (!str_matches(given.by, "function package"))
        return cli_usage_error(self, "--by takes 'function' or 'package', not '%s'", given.by);
    if (given.folded && (cli_common.json || str_eq(given.by, "package")))
        return cli_usage_error(self, "--folded goes with neither --json nor --by package");
    return report(&given, argv);
}

const struct cli_command cmd_sample_report = {
    .name = "sample report",
    .usage = "FILE... [--folded] [--html FILE] [--by package]",
    .summary = "Show where sampled programs spent their time",
    .run = run,
};
