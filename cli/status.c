#include "view/status.h"
#include "cli.h"
#include "plan/course.h"
#include "report/escape.h"

/* For more packages than this, no counters are read, so that a whole system answers quickly. */
enum { MAX_PACKAGES_READ = 10 };

/* One package's damaged record does not hide the others. */
static int report_package(const struct store *store, const struct run_list *list, const char *name,
                          enum evidence_look look, struct inventory *inventory, struct json *json)
{
    struct package package;
    struct package_status status = {0};
    const struct run_span files = runs_of_package(list, name);
    prof_error err;
    bool ok = package_load(store, name, &package, &err);
    if (ok && !package.exists && !files.len)
        ok = fail(&err, "%s has no package '%s'", store->dir.s, name);
    if (ok)
        ok = status_of(store, &package, files, &status, &err);
    if (ok) {
        const struct evidence evidence = evidence_of(store, &package, files, &status, look);
        status.is_planned = package_is_in_training(&package);
        status.installed = installation_of(inventory, &package);
        if (cli_common.json)
            report_status_json(json, store, &package, &status, &evidence);
        else
            report_status(json->out, store, &package, &status, &evidence);
    }
    status_clear(&status);
    package_clear(&package);
    return ok ? CLI_OK : cli_fail(&err);
}

static int report_all(const struct store *store, const struct run_list *list,
                      const struct strv *names, FILE *out)
{
    struct json json = {.out = out};
    struct inventory inventory = {0};
    const enum evidence_look look =
        names->len > MAX_PACKAGES_READ ? EVIDENCE_RECALL : EVIDENCE_RECORD;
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
        if (report_package(store, list, *name, look, &inventory, &json) != CLI_OK)
            status = CLI_FAILED;
    inventory_clear(&inventory);
    if (cli_common.json) {
        json_end_array(&json);
        json_end_object(&json);
    }
    return status;
}

static int run(const struct cli_command *self, char **argv)
{
    bool names_only = false;
    const struct cli_option options[] = {
        {"names", 0, NULL, "Only list the packages' names", .flag = &names_only},
        {0},
    };
    const size_t operands = cli_parse(self, options, argv);
    struct store *store = cli_store();
    struct run_list list;
    struct strv names = {0};
    struct buf text = {0};
    prof_error err;
    if (!runs_open(store, &list, &err))
        return cli_fail(&err);
    /* The report is held back until the lock is released, so that a pager holds up no build. */
    FILE *out = open_memstream(&text.data, &text.len);
    const bool ok = out ? operands || status_names(store, &list, &names, &err) : fail_memory(&err);
    runs_warn(store, &list);
    strv_extend(&names, argv);
    int status = !ok ? cli_fail(&err) : names_only ? CLI_OK : report_all(store, &list, &names, out);
    for (size_t i = 0; ok && names_only && i < names.len; i++) {
        escape_terminal(out, names.at[i]);
        fputc('\n', out);
    }
    runs_close(store, &list);
    if (out && fclose(out) == 0)
        fwrite(text.data, 1, text.len, stdout);
    else
        status = CLI_FAILED;
    buf_free(&text);
    strv_free(&names);
    return status;
}

const struct cli_command cmd_status = {
    .name = "status",
    .usage = "[PKG...]",
    .summary = "Show each package's state, its runs and what to do next",
    .run = run,
};
