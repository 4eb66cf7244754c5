#include "evaluate.h"

#include <math.h>

#include "base/proc.h"
#include "manager/manager.h"
#include "plan/adaptive.h"
#include "plan/distribution.h"
#include "report/table.h"

static double matched_of(const struct evaluation *item)
{
    return item->verdict == VERDICT_OPTIMIZED ? item->package.matched : NAN;
}

static struct strv artifacts_of(const struct evaluation *item)
{
    const bool built =
        item->verdict >= VERDICT_OPTIMIZED && item->verdict <= VERDICT_PLAIN && !item->installed;
    return recipe_values(built ? &item->package.recipe : &(struct strv){0}, "artifact");
}

static void print_json(const evaluation_list *plan)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_array(&json, "packages");
    vec_each (item, plan) {
        struct strv artifacts = artifacts_of(item);
        json_object(&json, NULL);
        json_str(&json, "name", item->package.name);
        json_str(&json, "version", *item->package.version ? item->package.version : NULL);
        json_str(&json, "result", verdict_name(item->verdict));
        json_str(&json, "reason", item->reason.len ? buf_str(&item->reason) : NULL);
        json_double(&json, "matched", matched_of(item));
        json_strs(&json, "artifacts", artifacts.at);
        json_bool(&json, "installed", item->installed);
        json_end_object(&json);
        strv_free(&artifacts);
    }
    json_end_array(&json);
    json_end_object(&json);
}

/* One source can give dozens of packages, which no row has room for. */
static void print_artifacts(const struct evaluation *item)
{
    struct strv artifacts = artifacts_of(item);
    if (artifacts.len > 1) {
        putchar('\n');
        cli_print("Made from %s:", item->package.name);
        vec_each (path, &artifacts)
            cli_print("  %s", *path);
    }
    strv_free(&artifacts);
}

static bool print_table(const evaluation_list *plan, bool pretend)
{
    const struct table_column columns[] = {
        {"Package", TABLE_TEXT, NULL},
        {"Version", TABLE_TEXT, NULL},
        {pretend ? "Plan" : "Result", TABLE_TEXT, NULL},
        {"Matched", TABLE_SHARE, NULL},
        {"Note", TABLE_TEXT, NULL},
        {0},
    };
    struct table table = {.columns = columns};
    vec_each (item, plan) {
        struct strv artifacts = artifacts_of(item);
        struct buf note = {0};
        buf_add_str(&note, buf_str(&item->reason));
        if (item->installed)
            buf_add_str(&note, note.len ? "; installed" : "installed");
        if (artifacts.len == 1)
            buf_printf(&note, "%smade %s", note.len ? "; " : "", artifacts.at[0]);
        else if (artifacts.len)
            buf_printf(&note, "%smade %zu packages", note.len ? "; " : "", artifacts.len);
        table_row(&table, 0);
        table_text(&table, item->package.name);
        table_text(&table, item->package.version);
        table_text(&table, verdict_name(item->verdict));
        table_number(&table, matched_of(item));
        table_text(&table, buf_str(&note));
        table.failed |= note.failed || artifacts.failed;
        buf_free(&note);
        strv_free(&artifacts);
    }
    const bool ok = table_write(&table, stdout);
    vec_each (item, plan)
        print_artifacts(item);
    table_free(&table);
    return ok;
}

static int carry_out(evaluation_list *plan, const struct plan *adaptive,
                     const struct evaluate_request *request)
{
    bool failed = false, waiting = false;
    vec_each (item, plan) {
        if (verdict_is_planned(item->verdict) && !proc_interrupted()) {
            cli_say("%s %s %s: %s", item->verdict == VERDICT_INSTALL ? "installing" : "rebuilding",
                    item->package.name, item->package.version, buf_str(&item->reason));
            adaptive_evaluate(cli_store(), adaptive, item, request->options);
        }
        failed |= item->verdict == VERDICT_FAILED || verdict_is_planned(item->verdict);
        failed |= item->verdict == VERDICT_PLAIN && request->mode;
        waiting |= item->verdict == VERDICT_WAITING;
    }
    return failed ? CLI_FAILED : waiting && *request->names ? CLI_NO_PROFILE : CLI_OK;
}

static bool make_plan(const struct evaluate_request *request, evaluation_list *plan,
                      struct plan *adaptive, prof_error *err)
{
    struct store *store = cli_store();
    if (request->mode ? !distribution_plan(store, request->names, request->mode, plan, err)
                      : !evaluate_plan(store, request->names, request->force, plan, err))
        return false;
    distribution_judge(plan, request->install);
    if (request->mode)
        return true;
    if (!plan_make(store, request->pretend ? EVIDENCE_READ : EVIDENCE_RECORD, adaptive, err))
        return false;
    return request->force || adaptive_judge(store, adaptive, !*request->names, plan, err);
}

int cli_evaluate(const struct cli_command *self, const struct evaluate_request *request)
{
    if (request->force && !*request->names)
        return cli_usage_error(self, "name the packages to force");
    evaluation_list plan = {0};
    prof_error err;
    struct plan adaptive = {0};
    if (!make_plan(request, &plan, &adaptive, &err)) {
        plan_clear(&adaptive);
        evaluate_clear(&plan);
        return cli_fail(&err);
    }
    int status = request->pretend ? CLI_OK : carry_out(&plan, &adaptive, request);
    plan_clear(&adaptive);
    if (cli_common.json)
        print_json(&plan);
    else if (!plan.len)
        cli_say("%s has no packages yet", cli_store()->dir.s);
    else if (!print_table(&plan, request->pretend) && !fail_memory(&err))
        status = cli_fail(&err);
    evaluate_clear(&plan);
    return status;
}

static int run(const struct cli_command *self, char **argv)
{
    struct evaluate_request request = {.names = argv};
    const struct cli_option options[] = {
        {"force", 0, NULL,
         "Take the named packages even if they have not run enough, or once failed",
         .flag = &request.force},
        {"install", 0, NULL, "Install the new packages with apt, pacman or rpm",
         .flag = &request.install},
        {"pretend", 0, NULL, "Only show the plan", .flag = &request.pretend},
        EFFORT_OPTION,
        {0},
    };
    cli_parse(self, options, argv);
    return cli_evaluate(self, &request);
}

const struct cli_command cmd_evaluate = {
    .name = "evaluate",
    .usage = "[PKG...] [--force] [--install] [--pretend]",
    .summary = "Rebuild every ready package as it was built, with its profile",
    .run = run,
};
