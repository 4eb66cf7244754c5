/* Finds the command that the first words name, and runs it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/nearest.h"
#include "base/path.h"
#include "cli.h"
#include "wrapper/catcher.h"

static const struct cli_command *const commands[] = {
#define COMMAND(name) &cmd_##name,
#include "commands.def"
#undef COMMAND
};

/* The second word of the command's name if `group` is its first, else NULL. */
static const char *subcommand_of(const struct cli_command *command, const char *group)
{
    const char *rest = str_after(command->name, group);
    return rest && *rest == ' ' ? rest + 1 : NULL;
}

static bool is_group(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (subcommand_of(commands[i], word))
            return true;
    return false;
}

static void list_commands(FILE *out, const char *group)
{
    fputs("Usage: profctl [--store DIR] [--json] COMMAND [ARGUMENT...]\n\nCommands:\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (group ? subcommand_of(commands[i], group) != NULL : !commands[i]->for_scripts)
            fprintf(out, "  %-15s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'profctl COMMAND --help' lists a command's options; see also profctl(1).\n", out);
}

static bool asks_for_help(const char *word)
{
    return word && str_matches(word, "--help -h help");
}

static int refuse_command(char **argv)
{
    static const char *const options[] = {"--store", "--json", "--help", "--version"};
    const struct path both = path_of("%s%s%s", argv[0], argv[1] ? " " : "", argv[1] ? argv[1] : "");
    struct nearest nearest = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *name = commands[i]->name;
        if (strchr(name, ' '))
            nearest_offer(&nearest, both.s, name);
        if (!is_group(argv[0]))
            nearest_offer(&nearest, argv[0], name);
    }
    for (size_t i = 0; i < COUNT_OF(options); i++)
        nearest_offer(&nearest, path_of("%.*s", (int)strcspn(argv[0], "="), argv[0]).s, options[i]);
    cli_say("unknown command '%s'%s", is_group(argv[0]) ? both.s : argv[0],
            *nearest.hint ? nearest.hint : "; 'profctl --help' lists them");
    return CLI_USAGE;
}

static int dispatch(char **argv)
{
    if (!argv[0] || (asks_for_help(argv[0]) && !argv[1])) {
        list_commands(argv[0] ? stdout : stderr, NULL);
        return argv[0] ? CLI_OK : CLI_USAGE;
    }
    if (asks_for_help(argv[0]))
        return dispatch((char *[]){argv[1], argv[2] ? argv[2] : "--help", "--help", NULL});
    if (str_eq(argv[0], "--version"))
        return cmd_version.run(&cmd_version, argv + 1);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *second = subcommand_of(commands[i], argv[0]);
        if (str_eq(commands[i]->name, argv[0]))
            return commands[i]->run(commands[i], argv + 1);
        if (second && argv[1] && str_eq(second, argv[1]))
            return commands[i]->run(commands[i], argv + 2);
    }
    if (!is_group(argv[0]) || (argv[1] && !asks_for_help(argv[1])))
        return refuse_command(argv);
    list_commands(asks_for_help(argv[1]) ? stdout : stderr, argv[0]);
    return asks_for_help(argv[1]) ? CLI_OK : CLI_USAGE;
}

static char **take_common_options(char **argv)
{
    for (; *argv; argv++) {
        if (str_eq(*argv, "--json"))
            cli_common.json = true;
        else if (str_starts(*argv, "--store="))
            cli_common.store = str_after(*argv, "--store=");
        else if (str_eq(*argv, "--store") && argv[1])
            cli_common.store = *++argv;
        else
            break;
    }
    return argv;
}

int main(int argc, char **argv)
{
    /* A package manager's hook runs us inside its build, and our compiles are no part of that. */
    catcher_leave();
    const int status = dispatch(take_common_options(argv + (argc > 0)));
    cli_progress(NULL);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    cli_say("standard output: %s", strerror(errno));
    return status ? status : CLI_FAILED;
}
