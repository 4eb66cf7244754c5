#include "evaluate.h"
#include "manager/emerge_line.h"
#include "manager/portage.h"

struct emerge_choice {
    bool profile, evaluate, force;
};

static int evaluate(const struct cli_command *self, char **args, bool force)
{
    struct emerge_line line;
    prof_error err;
    const bool ok = emerge_line_parse(args, &line, &err);
    const struct evaluate_request request = {line.packages.len ? line.packages.at
                                                               : (char *[]){NULL},
                                             line.options.at, force, .pretend = line.pretend};
    const int status = ok ? cli_evaluate(self, &request) : cli_fail(&err);
    emerge_line_clear(&line);
    return status;
}

/* Our own words are parsed; all the others stay in argv, for emerge. */
static struct emerge_choice take_own_options(const struct cli_command *self, char **argv)
{
    struct emerge_choice choice = {0};
    const struct cli_option options[] = {
        {"profile", 0, NULL, "Instrument what is built", .flag = &choice.profile},
        {"profile-evaluate", 0, NULL, "As 'profctl evaluate'", .flag = &choice.evaluate},
        {"force-profile-evaluate", 0, NULL, "As 'profctl evaluate --force'", .flag = &choice.force},
        EFFORT_OPTION,
        {0},
    };
    char **kept = argv;
    for (; *argv; argv++) {
        if (str_eq(*argv, "--store") && argv[1])
            cli_common.store = *++argv;
        else if (str_eq(*argv, "--effort") && argv[1])
            cli_parse(self, options, (char *[]){"--effort", *++argv, NULL});
        else if (str_matches(*argv,
                             "--profile --*profile-evaluate --help -h --json --store=* --effort*"))
            cli_parse(self, options, (char *[]){*argv, NULL});
        else
            *kept++ = *argv;
    }
    *kept = NULL;
    return choice;
}

static int run(const struct cli_command *self, char **argv)
{
    const struct emerge_choice choice = take_own_options(self, argv);
    if (choice.profile && (choice.evaluate || choice.force))
        return cli_usage_error(self, "a package is either instrumented or evaluated");
    if (choice.evaluate || choice.force)
        return evaluate(self, argv, choice.force);
    int status;
    prof_error err;
    return portage_emerge(cli_store(), choice.profile ? "instrument" : NULL, argv, &status, &err)
               ? status
               : cli_fail(&err);
}

const struct cli_command cmd_emerge = {
    .name = "emerge",
    .usage = "[--profile | --profile-evaluate | --force-profile-evaluate] ARG...",
    .summary = "Run emerge, with these options added",
    .run = run,
};
