#include "sharing/diff.h"
#include "cli.h"
#include "sharing/operand.h"

static bool load(const char *name, struct operand *operand, prof_error *err)
{
    if (!operand_load(cli_store(), name, operand, err))
        return false;
    return profile_total(&operand->profile) ||
           fail_as(err, PROF_ERROR_NO_PROFILE, "%s has no counts yet: run its programs first",
                   name);
}

static int run(const struct cli_command *self, char **argv)
{
    uint64_t top = 30;
    const struct cli_option options[] = {
        {"top", 'n', "N", "How many functions to list (default: 30)", .count = &top},
        {0},
    };
    if (cli_parse(self, options, argv) != 2)
        return cli_usage_error(self, "name two packages or files");
    struct operand a = {0}, b = {0};
    struct difference difference = {0};
    prof_error err;
    bool ok = load(argv[0], &a, &err);
    if (ok)
        ok = load(argv[1], &b, &err);
    if (ok && !profile_difference(&a.profile, &b.profile, &difference))
        ok = fail_memory(&err);
    if (ok && cli_common.json)
        diff_json(&difference, &(struct json){.out = stdout});
    else if (ok)
        ok = diff_text(&difference, top, stdout, &err);
    difference_clear(&difference);
    operand_clear(&a);
    operand_clear(&b);
    return ok ? CLI_OK : cli_fail(&err);
}

const struct cli_command cmd_diff = {
    .name = "diff",
    .usage = "A B",
    .summary = "Show how far two profiles overlap, and where they differ",
    .run = run,
};
