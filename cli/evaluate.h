/* What evaluate shares with emerge and rebuild. */
#ifndef CLI_EVALUATE_H
#define CLI_EVALUATE_H

#include "cli.h"

struct evaluate_request {
    char *const *names;
    char *const *options; /* for the package manager; may be NULL */
    bool force, pretend, install;
    const char *mode; /* if set, the names are of installed packages, to be built in this mode */
};

/* Gives the exit status. */
int cli_evaluate(const struct cli_command *self, const struct evaluate_request *request);

#endif
