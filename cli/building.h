/* What the commands that run a build share. */
#ifndef CLI_BUILDING_H
#define CLI_BUILDING_H

#include "cli.h"
#include "report/json.h"
#include "tree/verdict.h"

#define BUILDING_OPTIONS(request)                                                                  \
    {"package", 'p', "PKG", "The package's name (default: the root's)",                            \
     .text = &(request).package},                                                                  \
        {"root", 0, "DIR", "The source root (default: the current folder)",                        \
         .text = &(request).root},                                                                 \
    {                                                                                              \
        "clean", 0, "CMD", "A shell command that first cleans the tree", .text = &(request).clean  \
    }

/* Parses the options, and puts the build command in the request. Exits if there is none. */
void building_parse(const struct cli_command *self, const struct cli_option *options, char **argv,
                    struct tree_request *request);

/* Says what went wrong, if anything. */
void building_explain(const struct tree_request *request, const struct tree_result *result);
int building_status(enum build_verdict verdict, const struct tree_result *result);
/* Runs and explains the build. Gives the exit status. */
int building_run(const struct tree_request *request, struct tree_result *result);

/* The result for people, and as members of a JSON object. */
void building_print_optimized(const struct tree_result *result);
void building_json(struct json *json, const struct tree_result *result);

#endif
