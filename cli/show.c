#include "view/show.h"
#include "cli.h"
#include "package/lifecycle.h"
#include "sharing/operand.h"
#include "view/status.h"

struct choices {
    bool commands;
    const char *html;
    uint64_t top;
};

static bool print_json(const struct show *show, const struct build_log *log, prof_error *err)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_str(&json, "name", show->title);
    if (show->package) {
        report_match_json(&json, show->package);
        json_u64(&json, "runs", show->evidence.runs);
        report_evidence_json(&json, &show->evidence);
    }
    const bool ok = show_json(show, &json, err);
    if (log)
        show_commands_json(log, &json);
    json_end_object(&json);
    return ok;
}

static bool print(const struct operand *operand, const char *name, const struct choices *choices,
                  prof_error *err)
{
    struct show show = {name, &operand->profile,
                        .package = operand->package.exists ? &operand->package : NULL};
    if (show.package && !evidence_scan(cli_store(), show.package, &show.evidence, err))
        return false;
    struct build_log log = {0};
    bool ok = !choices->commands || package_read_last_log(&operand->package, &log, err);
    if (ok && choices->html)
        ok = show_html(&show, choices->html, err);
    if (ok && cli_common.json) {
        ok = print_json(&show, choices->commands ? &log : NULL, err);
    } else if (ok && choices->commands) {
        ok = show_commands_text(&log, stdout, err);
    } else if (ok && !choices->html) {
        ok = (profile_total(show.profile) ||
              fail_as(err, PROF_ERROR_NO_PROFILE, "%s has no counts yet: run its programs first",
                      name)) &&
             show_text(&show, choices->top, stdout, err);
        if (ok && show.evidence.level != EVIDENCE_NONE)
            printf("evidence: %s\n", evidence_describe(&show.evidence).s);
        if (ok && show.package)
            report_match(stdout, cli_store(), show.package);
    }
    log_clear(&log);
    return ok;
}

static int run(const struct cli_command *self, char **argv)
{
    struct choices choices = {.top = 30};
    const struct cli_option options[] = {
        {"commands", 0, NULL, "Show the last build's compiler command lines",
         .flag = &choices.commands},
        {"html", 0, "FILE", "Write a self-contained page", .text = &choices.html},
        {"top", 'n', "N", "How many functions to list (default: 30)", .count = &choices.top},
        {0},
    };
    if (cli_parse(self, options, argv) != 1)
        return cli_usage_error(self, "name one package or file");
    struct operand operand;
    prof_error err;
    bool ok = operand_load(cli_store(), argv[0], &operand, &err);
    if (ok)
        ok = print(&operand, argv[0], &choices, &err);
    operand_clear(&operand);
    return ok ? CLI_OK : cli_fail(&err);
}

const struct cli_command cmd_show = {
    .name = "show",
    .usage = "PKG|FILE [--commands] [--html FILE]",
    .summary = "Show a profile's hot functions, or the recorded command lines",
    .run = run,
};
