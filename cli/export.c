#include "package/export.h"
#include "cli.h"

static bool write_bundle(const char *name, bool is_public, const char *output, prof_error *err)
{
    struct bundle bundle = {0};
    const bool ok = export_bundle(cli_store(), name, is_public, &bundle, err) &&
                    bundle_write(&bundle, output, err);
    if (ok && bundle.runs.len)
        cli_say("%s holds untranslated runs; import it where their programs were built", output);
    bundle_clear(&bundle);
    return ok;
}

static int run(const struct cli_command *self, char **argv)
{
    const char *output = NULL;
    bool is_public = false;
    const struct cli_option options[] = {
        {"output", 'o', "FILE", "Write here", .text = &output},
        {"public", 0, NULL, "Leave out sampled values and addresses", .flag = &is_public},
        {0},
    };
    if (cli_parse(self, options, argv) != 1 || !output)
        return cli_usage_error(self, "name one package, and the output with -o");
    prof_error err;
    return write_bundle(argv[0], is_public, output, &err) ? CLI_OK : cli_fail(&err);
}

const struct cli_command cmd_export = {
    .name = "export",
    .usage = "PKG -o FILE [--format F] [--public]",
    .summary = "Write a package's profile as a bundle, or in a compiler's own format",
    .run = run,
};
