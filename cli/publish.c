#include "sharing/publish.h"
#include "base/vec.h"
#include "cli.h"
#include "report/json.h"

static void report(const struct strv *published)
{
    struct json json = {.out = stdout};
    if (cli_common.json) {
        json_object(&json, NULL);
        json_strs(&json, "packages", published->at);
        json_end_object(&json);
        return;
    }
    vec_each (package, published)
        cli_print("%s: published", *package);
}

static int run(const struct cli_command *self, char **argv)
{
    const char *key = NULL;
    const struct cli_option options[] = {
        {"sign", 0, "KEY", "Sign the index with this key of gpg's", .text = &key},
        {0},
    };
    if (cli_parse(self, options, argv) < 2)
        return cli_usage_error(self, "name the folder, then packages or bundles");
    struct strv published = {0};
    prof_error err;
    const bool ok = publish(cli_store(), argv[0], argv + 1, key, &published, &err);
    if (ok)
        report(&published);
    strv_free(&published);
    return ok ? CLI_OK : cli_fail(&err);
}

const struct cli_command cmd_publish = {
    .name = "publish",
    .usage = "DIR PKG|FILE... [--sign KEY]",
    .summary = "Write public bundles and their index for a static web server",
    .run = run,
};
