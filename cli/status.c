#include "cli.h"
#include "package/report.h"

/* One package's damaged record does not hide the others. */
static int report_package(const struct store *store, const struct run_list *list, const char *name,
                          struct json *json)
{
    struct package package;
    struct package_status status = {0};
    const struct run_span files = runs_of_package(list, name);
    prof_error err;
    const bool ok =
        package_load(store, name, &package, &err) &&
        (package.exists || files.len || fail(&err, "%s has no package '%s'", store->dir.s, name)) &&
        status_of(store, &package, files, &status, &err);
    if (ok && cli_common.json)
        report_status_json(json, &package, &status);
    else if (ok)
        report_status(stdout, store, &package, &status);
    status_clear(&status);
    package_clear(&package);
    return ok ? CLI_OK : cli_fail(&err);
}

static int report_all(const struct store *store, const struct run_list *list,
                      const struct strv *names)
{
    struct json json = {.out = stdout};
    int status = CLI_OK;
    if (cli_common.json) {
        json_object(&json, NULL);
        json_str(&json, "store", store->dir.s);
        json_bool(&json, "hidden_runs", list->hidden);
        json_array(&json, "packages");
    } else if (!names->len) {
        cli_say("%s has no packages yet; start with 'profctl auto --train CMD -- BUILD'",
                store->dir.s);
    }
    vec_each (name, names)
        if (report_package(store, list, *name, &json) != CLI_OK)
            status = CLI_FAILED;
    if (cli_common.json) {
        json_end_array(&json);
        json_end_object(&json);
    }
    return status;
}

static int run(const struct cli_command *self, char **argv)
{
    const size_t operands = cli_parse(self, NULL, argv);
    struct store *store = cli_store();
    struct run_list list;
    struct strv names = {0};
    prof_error err;
    if (!store_lock(store, &err))
        return cli_fail(&err);
    const bool ok =
        runs_scan(store, &list, &err) && (operands || status_names(store, &list, &names, &err));
    /* A pager must not hold up builds. */
    store_unlock(store);
    runs_warn(store, &list);
    strv_extend(&names, argv);
    const int status = ok ? report_all(store, &list, &names) : cli_fail(&err);
    strv_free(&names);
    runs_clear(&list);
    return status;
}

const struct cli_command cmd_status = {
    .name = "status",
    .usage = "[PKG...]",
    .summary = "Show each package's state, its runs and what to do next",
    .run = run,
};
