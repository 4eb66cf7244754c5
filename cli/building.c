#include "building.h"

#include <stdlib.h>
#include <string.h>

#include "view/status.h"

enum { NAMES_SHOWN = 5 };

void building_parse(const struct cli_command *self, const struct cli_option *options, char **argv,
                    struct tree_request *request)
{
    if (!cli_parse(self, options, argv))
        exit(cli_usage_error(self, "give the build command after '--'"));
    request->command = argv;
    request->out_to_stderr = cli_common.json;
}

static struct path some_of(const struct strv *names)
{
    struct path list = path_of("%s", names->at[0]);
    for (size_t i = 1; i < names->len && i < NAMES_SHOWN; i++)
        list = path_of("%s, %s", list.s, names->at[i]);
    return names->len <= NAMES_SHOWN ? list
                                     : path_of("%s and %zu more", list.s, names->len - NAMES_SHOWN);
}

static void warn_of_leftovers(const struct tree_result *result)
{
    if (result->left_plain.len)
        cli_warn("%s %s left by a build without profctl and linked unchanged; add --clean 'make "
                 "clean'",
                 some_of(&result->left_plain).s, result->left_plain.len > 1 ? "were" : "was");
    if (result->unseen.len)
        cli_warn("profctl never saw the compile of %s, so no profile covers that code. Its "
                 "compiler may run in a container or a server, or have an unknown name",
                 some_of(&result->unseen).s);
    if (result->passed_over.len)
        cli_warn("the build did not make %s again, so the counters are still there; add --clean "
                 "'make clean'",
                 some_of(&result->passed_over).s);
    if (*result->shortfall.s)
        cli_warn("%s", result->shortfall.s);
    if (result->status == 0 && (result->retried || result->untouched))
        cli_say("%zu of %zu compiles went without profctl's flags (the first: %.*s); 'profctl show "
                "--commands' says why",
                result->retried + result->untouched, result->compiles,
                (int)strcspn(result->reason.s, "\n"), result->reason.s);
}

void building_explain(const struct tree_request *request, const struct tree_result *result)
{
    if (!request->trains || result->links)
        warn_of_leftovers(result);
    switch (build_verdict(request->mode, result)) {
    case BUILD_DONE:
        break;
    case BUILD_ONLY_CONFIGURED:
        cli_say("only configure checks ran; run the build itself under profctl next");
        break;
    case BUILD_FAILED:
        cli_say("'%s' exited with status %d", request->command[0], result->status);
        break;
    case BUILD_NO_COMPILE:
        cli_say(
            "no compile was seen. If the tree is built already, add --clean 'make clean'. If it "
            "compiles in a container, a server or behind sudo, run profctl there");
        break;
    case BUILD_NO_COUNTERS:
        cli_say("no source got counters, so the programs will record nothing");
        break;
    case BUILD_NO_TWINS:
        cli_say("%s. For full counters, add --one-in 1", result->package.reason);
        break;
    case BUILD_KEPT_COUNTERS:
        cli_say("%s still holds instrumented code; build again with --clean 'make clean'",
                result->instrumented.at[0]);
        break;
    case BUILD_KEPT_PLAIN_CODE:
        cli_say("%s was rebuilt without profctl, and no compile was seen; build again with --clean "
                "'make clean'",
                result->replaced.s);
        break;
    }
}

int building_status(enum build_verdict verdict, const struct tree_result *result)
{
    if (verdict == BUILD_FAILED)
        return result->status;
    return verdict == BUILD_DONE || verdict == BUILD_ONLY_CONFIGURED || verdict == BUILD_NO_COUNTERS
               ? CLI_OK
               : CLI_FAILED;
}

int building_run(const struct tree_request *request, struct tree_result *result)
{
    prof_error err;
    if (!tree_build(cli_store(), request, result, &err))
        return cli_fail(&err);
    building_explain(request, result);
    return building_status(build_verdict(request->mode, result), result);
}

void building_print_optimized(const struct tree_result *result)
{
    if (result->package.phase == PHASE_OPTIMIZED && (result->compiles || result->continued))
        report_match(stdout, cli_store(), &result->package);
}

void building_json(struct json *json, const struct tree_result *result)
{
    json_str(json, "package", result->package.name);
    json_u64(json, "compiles", result->compiles);
    json_u64(json, "untouched", result->untouched);
    json_u64(json, "retried", result->retried);
    json_u64(json, "links", result->links);
    json_array(json, "unseen");
    vec_each (name, &result->unseen)
        json_str(json, NULL, *name);
    vec_each (name, &result->left_plain)
        json_str(json, NULL, *name);
    json_end_array(json);
    report_match_json(json, &result->package);
}
