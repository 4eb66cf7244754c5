#include "cli.h"
#include "doctor/checkup.h"
#include "report/escape.h"
#include "report/json.h"

struct tally {
    struct json json;
    bool blocked;
};

static void report_finding(void *context, const struct finding *finding)
{
    struct tally *tally = context;
    const char *verdict = finding->blocks ? "problem" : finding->fix ? "warning" : "ok";
    tally->blocked |= finding->blocks;
    if (cli_common.json) {
        json_object(&tally->json, NULL);
        json_str(&tally->json, "subject", finding->subject);
        json_str(&tally->json, "verdict", verdict);
        json_str(&tally->json, "detail", finding->detail);
        json_str(&tally->json, "fix", finding->fix);
        json_end_object(&tally->json);
        return;
    }
    escape_terminal(stdout, path_of("%-8s %s: %s", verdict, finding->subject, finding->detail).s);
    if (finding->fix) {
        fputs("\n         fix: ", stdout);
        escape_terminal(stdout, finding->fix);
    }
    putchar('\n');
}

static int check_setup(void)
{
    struct store *store = cli_store();
    struct tally tally = {.json = {.out = stdout}};
    if (cli_common.json) {
        json_object(&tally.json, NULL);
        json_array(&tally.json, "checks");
    }
    checkup(store, report_finding, &tally);
    if (cli_common.json) {
        json_end_array(&tally.json);
        json_end_object(&tally.json);
    }
    return tally.blocked ? CLI_FAILED : CLI_OK;
}

static int run(const struct cli_command *self, char **argv)
{
    if (cli_parse(self, NULL, argv))
        return cli_usage_error(self, "unexpected argument '%s'", argv[0]);
    return check_setup();
}

const struct cli_command cmd_doctor = {
    .name = "doctor",
    .usage = "",
    .summary = "Check the set-up, and name each fix",
    .run = run,
};
