#include "sharing/export.h"
#include "cli.h"

static bool write_bundle(const struct export_request *request, prof_error *err)
{
    struct bundle bundle = {0};
    bool ok = export_bundle(cli_store(), request->package, request->is_public, &bundle, err);
    if (ok)
        ok = bundle_write(&bundle, request->output, err);
    if (ok && bundle.runs.len)
        cli_say("%s holds untranslated runs; import it where their programs were built",
                request->output);
    bundle_clear(&bundle);
    return ok;
}

static int run(const struct cli_command *self, char **argv)
{
    struct export_request request = {.format = "bundle"};
    const struct cli_option options[] = {
        {"output", 'o', "FILE", "Write here; for gcda, a folder", .text = &request.output},
        {"format", 0, "F", "bundle (the default), gcda or profdata", .text = &request.format},
        {"public", 0, NULL, "Leave out sampled values and addresses", .flag = &request.is_public},
        {"root", 0, "DIR", "For gcda and profdata, the source root", .text = &request.root},
        {"compiler", 0, "CC", "For those, the compiler to write for", .text = &request.compiler},
        {0},
    };
    if (cli_parse(self, options, argv) != 1 || !request.output)
        return cli_usage_error(self, "name one package, and the output with -o");
    request.package = argv[0];
    const bool is_bundle = str_eq(request.format, "bundle");
    if (!is_bundle && !export_knows_format(request.format))
        return cli_usage_error(self, "unknown format '%s'; use bundle, gcda or profdata",
                               request.format);
    prof_error err;
    const bool ok =
        is_bundle ? write_bundle(&request, &err) : export_native(cli_store(), &request, &err);
    return ok ? CLI_OK : cli_fail(&err);
}

const struct cli_command cmd_export = {
    .name = "export",
    .usage = "PKG -o FILE [--format F] [--public]",
    .summary = "Write a package's profile as a bundle, or in a compiler's own format",
    .run = run,
};
