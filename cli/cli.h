/* What every command shares: its descriptor, option parsing, messages and exit statuses. */
#ifndef CLI_H
#define CLI_H

#include <stdint.h>

#include "base/error.h"
#include "base/strv.h"

enum cli_status { CLI_OK, CLI_FAILED, CLI_USAGE, CLI_NO_PROFILE };

/* Exactly one of the pointers is set. A table of options ends with a zeroed entry. */
struct cli_option {
    const char *name;
    char letter;
    const char *value_name; /* shown in --help */
    const char *help;
    bool *flag;
    const char **text;
    struct strv *list; /* the option may be repeated */
    uint64_t *count;
    double *number;
};

struct store;

struct cli_command {
    const char *name; /* one word, or two for a subcommand: "trace report" */
    const char *usage;
    const char *summary;
    /* Options end at the first operand, as suits a command that runs another. */
    bool runs_command;
    bool for_scripts; /* left out of the list of all commands */
    /* argv holds the words after the command's name, and ends in NULL. */
    int (*run)(const struct cli_command *self, char **argv);
};

/* Options that every command takes. */
struct cli_common {
    const char *store;
    bool json;
    const char *effort; /* for the commands that list EFFORT_OPTION */
};
extern struct cli_common cli_common;

#define EFFORT_OPTION                                                                              \
    {                                                                                              \
        "effort", 0, "LEVEL", "standard, high (the default) or max", .text = &cli_common.effort    \
    }

/*
 * Stores the options and moves the operands to the front of argv, ending in NULL; gives their
 * number. Exits after --help and after wrong usage.
 */
size_t cli_parse(const struct cli_command *command, const struct cli_option *options, char **argv);

/* One line of standard output, with control characters escaped. */
void cli_print(const char *format, ...) PRINTF_LIKE(1, 2);
/* Messages go to standard error, with control characters escaped. */
void cli_say(const char *format, ...) PRINTF_LIKE(1, 2);
void cli_warn(const char *format, ...) PRINTF_LIKE(1, 2);
/* These print and give the exit status. */
int cli_fail(const prof_error *err);
int cli_usage_error(const struct cli_command *command, const char *format, ...) PRINTF_LIKE(2, 3);
/* Passes the library's warnings to cli_warn. */
extern const struct warner cli_warner;

/* Opens the store that --store and the configuration choose; exits if the latter is bad. */
struct store *cli_store(void);

/* A line that the next message replaces; shown only on a terminal. NULL clears it. */
void cli_progress(const char *text);
bool cli_uses_colour(int fd);

#define COMMAND(name) extern const struct cli_command cmd_##name;
#include "commands.def"
#undef COMMAND

#endif
