#include "building.h"

#include <stdlib.h>

#include "package/report.h"

void building_parse(const struct cli_command *self, const struct cli_option *options, char **argv,
                    struct tree_request *request)
{
    if (!cli_parse(self, options, argv))
        exit(cli_usage_error(self, "give the build command after '--'"));
    request->command = argv;
    request->out_to_stderr = cli_common.json;
}

static int judge_compiles(const struct tree_request *request, const struct tree_result *result)
{
    if (result->compiles || result->continued || request->mode == MODE_TRACE)
        return CLI_OK;
    if (result->probes) {
        cli_say("only configure checks ran; run the build itself under profctl next");
        return CLI_OK;
    }
    cli_say(
        "no compile was seen. If the tree is built already, add --clean 'make clean'. If it "
        "names its compiler by an absolute path, as CMake's and Meson's folders do, configure it "
        "anew under profctl too");
    return CLI_FAILED;
}

int building_run(const struct tree_request *request, struct tree_result *result)
{
    prof_error err;
    if (!tree_build(cli_store(), request, result, &err))
        return cli_fail(&err);
    if (result->left_plain.len)
        cli_warn("%s%s was left by a build without profctl and linked as it is; add --clean 'make "
                 "clean'",
                 result->left_plain.at[0], result->left_plain.len > 1 ? ", among others," : "");
    if (result->status != 0) {
        cli_say("'%s' exited with status %d", request->command[0], result->status);
        return result->status;
    }
    if (result->retried || result->untouched)
        cli_say("%zu of %zu compiles went without profctl's flags (the first: %s); 'profctl show "
                "--commands' says why",
                result->retried + result->untouched, result->compiles, result->reason.s);
    if (result->instrumented.len) {
        cli_say("%s still holds instrumented code; build again with --clean 'make clean'",
                result->instrumented.at[0]);
        return CLI_FAILED;
    }
    return judge_compiles(request, result);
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
    report_match_json(json, &result->package);
}
