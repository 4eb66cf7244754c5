#include "base/vec.h"
#include "cli.h"
#include "doctor/checkup.h"
#include "doctor/inspect.h"
#include "report/json.h"

struct checkup_output {
    struct json json;
    bool blocked;
};

static void report_finding(void *context, const struct finding *finding)
{
    struct checkup_output *output = context;
    const char *verdict = finding->blocks ? "problem" : finding->fix ? "warning" : "ok";
    output->blocked |= finding->blocks;
    if (cli_common.json) {
        json_object(&output->json, NULL);
        json_str(&output->json, "subject", finding->subject);
        json_str(&output->json, "verdict", verdict);
        json_str(&output->json, "detail", finding->detail);
        json_str(&output->json, "fix", finding->fix);
        json_end_object(&output->json);
        return;
    }
    cli_print("%-8s %s: %s", verdict, finding->subject, finding->detail);
    if (finding->fix)
        cli_print("         fix: %s", finding->fix);
}

static int check_setup(void)
{
    struct store *store = cli_store();
    struct checkup_output output = {.json = {.out = stdout}};
    if (cli_common.json) {
        json_object(&output.json, NULL);
        json_array(&output.json, "checks");
    }
    checkup(&(struct doctor){report_finding, &output}, store);
    if (cli_common.json) {
        json_end_array(&output.json);
        json_end_object(&output.json);
    }
    return output.blocked ? CLI_FAILED : CLI_OK;
}

static bool is_fit_to_ship(const char *path, struct json *json)
{
    struct strv found = {0};
    prof_error err;
    const bool read = inspect_file(path, &found, &err), fit = read && !found.len;
    if (!read) {
        cli_fail(&err);
    } else if (cli_common.json) {
        json_object(json, NULL);
        json_str(json, "path", path);
        json_strs(json, "instrumented", found.at);
        json_end_object(json);
    } else {
        cli_print("%s: %s instrumented code", path, found.len ? "holds" : "no");
        vec_each (name, &found)
            if (!str_eq(*name, path))
                cli_print("  %s", *name);
    }
    strv_free(&found);
    return fit;
}

static int check_files(char *const *paths)
{
    struct json json = {.out = stdout};
    bool fit = true;
    if (cli_common.json) {
        json_object(&json, NULL);
        json_array(&json, "files");
    }
    for (; *paths; paths++)
        fit &= is_fit_to_ship(*paths, &json);
    if (cli_common.json) {
        json_end_array(&json);
        json_end_object(&json);
    }
    return fit ? CLI_OK : CLI_FAILED;
}

static int run(const struct cli_command *self, char **argv)
{
    return cli_parse(self, NULL, argv) ? check_files(argv) : check_setup();
}

const struct cli_command cmd_doctor = {
    .name = "doctor",
    .usage = "[FILE...]",
    .summary = "Check the set-up and name each fix, or look for instrumented code",
    .run = run,
};
