#include <stdio.h>

#include "base/fs.h"
#include "cli.h"
#include "manager/manager.h"
#include "report/escape.h"
#include "report/json.h"
#include "store/store.h"

static void report(const struct dropins *dropins, const char *verb)
{
    struct json json = {.out = stdout};
    if (cli_common.json) {
        json_object(&json, NULL);
        json_array(&json, "files");
    }
    vec_each (file, &dropins->files) {
        if (cli_common.json) {
            json_str(&json, NULL, file->path);
        } else {
            escape_terminal(stdout, path_of("%s %s", verb, file->path).s);
            putchar('\n');
        }
    }
    if (cli_common.json) {
        json_end_array(&json);
        json_end_object(&json);
    }
}

static bool install(const struct dropins *dropins, prof_error *err)
{
    if (!store_create(cli_store(), err) || !dropins_install(dropins, err))
        return false;
    report(dropins, "installed");
    return true;
}

static bool uninstall(const struct dropins *dropins, prof_error *err)
{
    size_t removed;
    if (!dropins_remove(dropins, &removed, err))
        return false;
    if (!removed)
        cli_say("the hook was not installed");
    else
        store_remove_if_empty(cli_store());
    report(removed ? dropins : &(struct dropins){0}, "removed");
    return true;
}

static int run(const struct cli_command *self, char **argv)
{
    const char *root = NULL;
    const struct cli_option options[] = {
        {"root", 0, "DIR", "The root of the system or prefix to hook", .text = &root},
        {0},
    };
    const struct manager *manager =
        cli_parse(self, options, argv) == 1 ? manager_named(argv[0]) : NULL;
    if (!manager)
        return cli_usage_error(self, "name one package manager: %s", manager_names().s);
    struct dropins dropins = {.store = cli_store()->dir.s};
    prof_error *err = &dropins.error;
    bool ok =
        manager->list_dropins(root ? path_real(root).s : NULL, &dropins, err) && !*err->message;
    if (ok)
        ok = (self == &cmd_hooks_install ? install : uninstall)(&dropins, err);
    dropins_clear(&dropins);
    return ok ? CLI_OK : cli_fail(err);
}

const struct cli_command cmd_hooks_install = {
    .name = "hooks install",
    .usage = "MANAGER [--root DIR]",
    .summary = "Hook a package manager, with drop-in files",
    .run = run,
};

const struct cli_command cmd_hooks_remove = {
    .name = "hooks remove",
    .usage = "MANAGER [--root DIR]",
    .summary = "Remove a package manager's hook",
    .run = run,
};
