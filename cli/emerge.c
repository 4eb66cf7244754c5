#include <string.h>

#include "evaluate.h"
#include "manager/portage.h"

struct choice {
    bool profile, evaluate, force;
};

static bool is_number(const char *word)
{
    return *word && !word[strspn(word, "0123456789.")];
}

/* "=app-misc/foo-1.2" and "app-misc/foo::gentoo" stand for app-misc/foo. */
static struct path package_of_atom(const char *atom)
{
    const bool versioned = strchr("=~<>", *atom);
    struct path name = path_of("%s", atom + strspn(atom, "=~<>"));
    char *end = strstr(name.s, "::");
    if (end)
        *end = '\0';
    for (int part = 0; versioned && part < 2 && (end = strrchr(name.s, '-')); part++) {
        const bool revision = end[1] == 'r';
        *end = '\0';
        if (!revision)
            break;
    }
    return name;
}

static int evaluate(const struct cli_command *self, char **args, bool force)
{
    struct strv names = {0}, options = {0};
    struct evaluate_request request = {.force = force};
    prof_error err;
    for (; *args; args++) {
        if (str_eq(*args, "--pretend") || (str_matches(*args, "-p* -[!-]*p*")))
            request.pretend = true;
        else if (**args == '-' || is_number(*args))
            strv_add(&options, *args);
        else
            strv_add(&names, package_of_atom(*args).s);
    }
    request.names = names.len ? names.at : args;
    request.options = options.at;
    const int status = (names.failed || options.failed) && !fail_memory(&err)
                           ? cli_fail(&err)
                           : cli_evaluate(self, &request);
    strv_free(&names);
    strv_free(&options);
    return status;
}

/* Our own words are parsed; all the others stay in argv, for emerge. */
static struct choice take_own_options(const struct cli_command *self, char **argv)
{
    struct choice choice = {0};
    const struct cli_option options[] = {
        {"profile", 0, NULL, "Instrument what is built", .flag = &choice.profile},
        {"profile-evaluate", 0, NULL, "As 'profctl evaluate'", .flag = &choice.evaluate},
        {"force-profile-evaluate", 0, NULL, "As 'profctl evaluate --force'", .flag = &choice.force},
        {0},
    };
    char **kept = argv;
    for (; *argv; argv++) {
        if (str_eq(*argv, "--store") && argv[1])
            cli_common.store = *++argv;
        else if (str_matches(*argv, "--profile --*profile-evaluate --help -h --json --store=*"))
            cli_parse(self, options, (char *[]){*argv, NULL});
        else
            *kept++ = *argv;
    }
    *kept = NULL;
    return choice;
}

static int run(const struct cli_command *self, char **argv)
{
    const struct choice choice = take_own_options(self, argv);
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
