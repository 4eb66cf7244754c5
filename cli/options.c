/* Option parsing and --help, both driven by a command's table of options. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/path.h"
#include "cli.h"
#include "config/effort.h"

struct cli_common cli_common;
static bool wants_help;

static const struct cli_option common_options[] = {
    {"store", 0, "DIR", "Use this store", .text = &cli_common.store},
    {"json", 0, NULL, "Report in JSON", .flag = &cli_common.json},
    {"help", 'h', NULL, "Show this help", .flag = &wants_help},
    {0},
};

static void print_options(const struct cli_option *option)
{
    for (; option && option->name; option++) {
        char left[64];
        snprintf(left, sizeof left, "--%s %s", option->name,
                 option->value_name ? option->value_name : "");
        if (option->letter)
            printf("  -%c, %-22s %s\n", option->letter, left, option->help);
        else
            printf("      %-22s %s\n", left, option->help);
    }
}

/* `*value` becomes the text joined to the option, or NULL. */
static const struct cli_option *find(const struct cli_option *option, const char *word,
                                     const char **value)
{
    for (; option && option->name; option++) {
        const char *rest = word[1] == '-' ? str_after(word + 2, option->name) : NULL;
        if (rest && (!*rest || *rest == '=')) {
            *value = *rest ? rest + 1 : NULL;
            return option;
        }
        if (word[1] == option->letter) {
            *value = word[2] ? word + 2 : NULL;
            return option;
        }
    }
    return NULL;
}

static bool store_value(const struct cli_option *option, const char *value)
{
    if (option->text)
        *option->text = value;
    if (option->list)
        strv_add(option->list, value);
    if (option->count)
        return str_to_u64(value, 10, option->count);
    return !option->number || str_to_double(value, option->number);
}

static void offer_options(struct nearest *nearest, const struct cli_option *option,
                          const char *word)
{
    const char *name = word + strspn(word, "-");
    for (; option && option->name; option++)
        nearest_offer(nearest, path_of("--%.*s", (int)strcspn(name, "="), name).s,
                      path_of("--%s", option->name).s);
}

/* Gives the last word that the option used. */
static char **take_option(const struct cli_command *command, const struct cli_option *options,
                          char **word)
{
    const char *value = NULL;
    const struct cli_option *option = find(options, *word, &value);
    if (!option)
        option = find(common_options, *word, &value);
    if (!option) {
        struct nearest nearest = {0};
        offer_options(&nearest, options, *word);
        offer_options(&nearest, common_options, *word);
        exit(cli_usage_error(command, "unknown option '%s'%s", *word, nearest.hint));
    }
    if (option->flag) {
        if (value)
            exit(cli_usage_error(command, "--%s takes no value", option->name));
        *option->flag = true;
        return word;
    }
    if (!value)
        value = *++word;
    if (!value)
        exit(cli_usage_error(command, "--%s needs a value", option->name));
    if (!store_value(option, value))
        exit(cli_usage_error(command, "--%s needs a number, not '%s'", option->name, value));
    return word;
}

/* Through the environment, so that it also reaches the hooks of any package manager that we run. */
static void pass_on_effort(const struct cli_command *command, const char *name)
{
    if (effort_named(name) == EFFORT_NONE)
        exit(cli_usage_error(command, "--effort must be " EFFORT_NAMES ", not '%s'", name));
    setenv(EFFORT_VARIABLE, name, 1);
}

size_t cli_parse(const struct cli_command *command, const struct cli_option *options, char **argv)
{
    size_t operands = 0;
    bool options_ended = false;
    for (char **word = argv; *word && !wants_help; word++) {
        if (options_ended || (*word)[0] != '-' || !(*word)[1]) {
            argv[operands++] = *word;
            options_ended |= command->runs_command;
        } else if (str_eq(*word, "--")) {
            options_ended = true;
        } else {
            word = take_option(command, options, word);
        }
    }
    if (wants_help) {
        printf("Usage: profctl %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage,
               command->summary);
        print_options(options);
        print_options(common_options);
        exit(CLI_OK);
    }
    if (cli_common.effort)
        pass_on_effort(command, cli_common.effort);
    argv[operands] = NULL;
    return operands;
}
