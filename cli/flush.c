#include <stdio.h>

#include "base/fs.h"
#include "cli.h"
#include "flush/flush.h"
#include "report/escape.h"
#include "report/json.h"
#include "store/store.h"

static void print_json(const struct flush_report *report)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_array(&json, "flushed");
    vec_each (binary, &report->binaries) {
        json_object(&json, NULL);
        json_i64(&json, "pid", binary->pid);
        json_str(&json, "binary", binary->name);
        json_bool(&json, "new_counts", binary->had_news);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void print_text(const struct flush_report *report)
{
    vec_each (binary, &report->binaries) {
        escape_terminal(stdout, binary->name);
        printf(" (process %d): %s\n", binary->pid, binary->had_news ? "flushed" : "nothing new");
    }
}

static bool flush_named(const struct store *store, const char *name, struct flush_report *report,
                        prof_error *err)
{
    if (!package_name_check(name, err) ||
        !flush_package(name, store->dir.s, &cli_warner, report, err))
        return false;
    if (report->binaries.len || report->failures)
        return true;
    if (!fs_is_dir(store_package_dir(store, name).s))
        return fail(err, "%s has no package '%s'", store->dir.s, name);
    cli_say("no instrumented program of '%s' is running%s", name,
            report->hidden ? ", unless among the processes that only root can look into" : "");
    return true;
}

static int run(const struct cli_command *self, char **argv)
{
    uint64_t pid = 0;
    const struct cli_option options[] = {
        {"pid", 0, "PID", "flush every instrumented binary in this process", .count = &pid},
        {0},
    };
    const size_t operands = cli_parse(self, options, argv);
    if (operands + (pid != 0) != 1 || pid > INT32_MAX)
        return cli_usage_error(self, "name one package, or one process with --pid");
    const struct store *store = cli_store();
    struct flush_report report = {0};
    prof_error err;
    const bool ok = pid ? flush_process((pid_t)pid, store->dir.s, &cli_warner, &report, &err)
                        : flush_named(store, argv[0], &report, &err);
    if (ok)
        (cli_common.json ? print_json : print_text)(&report);
    vec_free(&report.binaries);
    return !ok ? cli_fail(&err) : report.failures ? CLI_FAILED : CLI_OK;
}

const struct cli_command cmd_flush = {
    .name = "flush",
    .usage = "PKG | --pid PID",
    .summary = "Take the profile of a program that is still running",
    .run = run,
};
