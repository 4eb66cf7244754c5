#include "plan/plan_report.h"

#include <math.h>

#include "report/page.h"

#define LEAST_SHARE_SHOWN 0.001
enum { PACKAGES_SHOWN = 20, FILES_ON_PAGE = 1000 };

static const unsigned char plan_js[] = {
#include "libprof/plan/plan.js.inc"
};

static double share_of(const struct usage_ranking *ranking, uint64_t cpu_us)
{
    return ranking->cpu_us ? (double)cpu_us / (double)ranking->cpu_us : 0;
}

static struct table_label duration(double seconds)
{
    static const struct {
        double least, unit;
        const char *name;
    } units[] = {{2 * 86400, 86400, "days"}, {3600, 3600, "h"}, {120, 60, "min"}, {0, 1, "s"}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && seconds < units[i].least)
        i++;
    struct table_label label;
    const double amount = seconds / units[i].unit;
    snprintf(label.s, sizeof label.s, "%.*f %s", amount < 10, amount, units[i].name);
    return label;
}

static struct path describe_survey(const struct usage *usage, const struct usage_ranking *ranking)
{
    return path_of(
        "In %s of survey, programs used %s of CPU time, %s of it in packages.%s",
        duration((double)usage->watched_us / 1e6).s, duration((double)ranking->cpu_us / 1e6).s,
        table_format(TABLE_SHARE, share_of(ranking, ranking->packaged_us)).s,
        usage->polled_us ? " Read from /proc, it misses libraries and short processes." : "");
}

static void write_survey_json(struct json *json, const struct usage *usage,
                              const struct usage_ranking *ranking)
{
    json_double(json, "seconds", (double)usage->watched_us / 1e6);
    json_double(json, "proc_seconds", (double)usage->polled_us / 1e6);
    json_double(json, "cpu_seconds", (double)ranking->cpu_us / 1e6);
}

static void write_files_json(struct json *json, const char *key,
                             const struct usage_ranking *ranking,
                             const struct package_usage *package)
{
    json_array(json, key);
    for (size_t i = 0; package && i < package->files.len; i++) {
        json_object(json, NULL);
        json_str(json, "path", package->files.at[i]->path);
        json_double(json, "cpu_share", share_of(ranking, package->files.at[i]->cpu_us));
        json_end_object(json);
    }
    json_end_array(json);
}

static const struct package_usage *unowned(const struct usage_ranking *ranking)
{
    vec_each (package, &ranking->packages)
        if (!*package->name)
            return package;
    return NULL;
}

bool usage_print(const struct usage *usage, FILE *out)
{
    static const struct table_column columns[] = {{"CPU", TABLE_SHARE, NULL},
                                                  {"Package", TABLE_TEXT, NULL},
                                                  {"Mostly in", TABLE_TEXT, NULL},
                                                  {0}};
    struct usage_ranking ranking = {0};
    struct table table = {.columns = columns, .failed = !usage_rank(usage, &ranking)};
    for (size_t i = 0; !table.failed && i < ranking.packages.len && i < PACKAGES_SHOWN; i++) {
        const struct package_usage *package = &ranking.packages.at[i];
        table_row(&table, 0);
        table_number(&table, share_of(&ranking, package->cpu_us));
        table_text(&table, *package->name ? package->name : "[no package]");
        table_text(&table, package->files.at[0]->path);
    }
    const bool ok = ranking.packages.len ? table_write(&table, out) : !table.failed;
    if (ok)
        fprintf(out, "%s\n", describe_survey(usage, &ranking).s);
    table_free(&table);
    ranking_clear(&ranking);
    return ok;
}

bool usage_print_json(const struct usage *usage, FILE *out)
{
    struct usage_ranking ranking = {0};
    struct json json = {.out = out};
    if (!usage_rank(usage, &ranking)) {
        ranking_clear(&ranking);
        return false;
    }
    json_object(&json, NULL);
    write_survey_json(&json, usage, &ranking);
    json_array(&json, "packages");
    vec_each (package, &ranking.packages) {
        if (!*package->name)
            continue;
        json_object(&json, NULL);
        json_str(&json, "name", package->name);
        json_str(&json, "manager", package->manager);
        json_double(&json, "cpu_share", share_of(&ranking, package->cpu_us));
        write_files_json(&json, "files", &ranking, package);
        json_end_object(&json);
    }
    json_end_array(&json);
    write_files_json(&json, "elsewhere", &ranking, unowned(&ranking));
    json_end_object(&json);
    ranking_clear(&ranking);
    return true;
}

static const struct table_column plan_columns[] = {
    {"CPU", TABLE_SHARE, NULL},
    {"Package", TABLE_TEXT, NULL},
    {"Payback (days)", TABLE_COUNT, NULL},
    {"Evidence", TABLE_TEXT, NULL},
    {"Action", TABLE_TEXT, NULL},
    {"Why", TABLE_TEXT, NULL},
    {0},
};

/* Gives how many items it left out. */
static size_t fill_plan_table(struct table *table, const struct plan *plan, double least_share)
{
    size_t left_out = 0;
    vec_each (item, &plan->items) {
        const struct package_facts *facts = &item->facts;
        const char *evidence = evidence_name(facts->evidence.level);
        if (facts->cpu_share < least_share && item->ruling.action == ACTION_LEAVE) {
            left_out++;
            continue;
        }
        table_row(table, 0);
        table_number(table, facts->cpu_share);
        table_text(table, item->package.name);
        table_number(table, item->usage ? ceil(item->ruling.payback_days) : NAN);
        table_text(table, evidence ? evidence : "");
        table_text(table, action_name(item->ruling.action));
        table_text(table, item->ruling.reason);
    }
    return left_out;
}

static struct path describe_budget(const struct plan *plan)
{
    return path_of("Training should slow the machine by at most %s; the budget is %s.",
                   table_format(TABLE_SHARE, plan->slowdown).s,
                   table_format(TABLE_SHARE, plan->budget).s);
}

bool plan_print(const struct plan *plan, FILE *out)
{
    struct table table = {.columns = plan_columns};
    const size_t left_out = fill_plan_table(&table, plan, LEAST_SHARE_SHOWN);
    const bool ok = left_out == plan->items.len || table_write(&table, out);
    table_free(&table);
    if (left_out)
        fprintf(out, "Packages that take next to no time and are left alone: %zu.\n", left_out);
    if (plan->usage.watched_us)
        fprintf(out, "%s\n%s\n", describe_survey(&plan->usage, &plan->ranking).s,
                describe_budget(plan).s);
    return ok;
}

static void write_item_json(struct json *json, const struct plan *plan,
                            const struct plan_item *item)
{
    json_object(json, NULL);
    json_str(json, "name", item->package.name);
    json_double(json, "cpu_share", item->facts.cpu_share);
    json_str(json, "action", action_name(item->ruling.action));
    json_str(json, "reason", item->ruling.reason);
    json_str(json, "manager", item->manager);
    json_bool(
        json, "optimized",
        item->facts.standing == STANDING_OPTIMIZED ||
            (item->course.with_profile && course_is_under_way(&item->course, &item->package)));
    json_str(json, "evidence", evidence_name(item->facts.evidence.level));
    json_double(json, "cpu_seconds_a_day", item->facts.seconds_a_day);
    json_double(json, "build_seconds", item->facts.build_seconds);
    json_double(json, "payback_days", item->ruling.payback_days);
    json_double(json, "slowdown", item->ruling.slowdown);
    write_files_json(json, "files", &plan->ranking, item->usage);
    json_end_object(json);
}

static void write_members(struct json *json, const struct plan *plan)
{
    json_double(json, "budget", plan->budget);
    json_double(json, "slowdown", plan->slowdown);
    json_object(json, "survey");
    write_survey_json(json, &plan->usage, &plan->ranking);
    json_end_object(json);
    json_array(json, "packages");
    vec_each (item, &plan->items)
        write_item_json(json, plan, item);
    json_end_array(json);
    write_files_json(json, "elsewhere", &plan->ranking, unowned(&plan->ranking));
}

void plan_print_json(const struct plan *plan, FILE *out)
{
    struct json json = {.out = out};
    json_object(&json, NULL);
    write_members(&json, plan);
    json_end_object(&json);
}

static void add_files(struct page *page, const struct usage_ranking *ranking)
{
    static const struct table_column columns[] = {
        {"CPU", TABLE_SHARE, NULL}, {"Package and its files", TABLE_TEXT, NULL}, {0}};
    struct table table = {.columns = columns};
    vec_each (package, &ranking->packages) {
        table_row(&table, 0);
        table_number(&table, share_of(ranking, package->cpu_us));
        table_text(&table, *package->name ? package->name : "[no package]");
        for (size_t i = 0; i < package->files.len && i < FILES_ON_PAGE; i++) {
            table_row(&table, 1);
            table_number(&table, share_of(ranking, package->files.at[i]->cpu_us));
            table_text(&table, package->files.at[i]->path);
        }
    }
    page_table(page, "files", &table);
    table_free(&table);
}

bool plan_write_page(const struct plan *plan, const char *path, prof_error *err)
{
    struct page *page = page_begin("Plan for this machine", err);
    if (!page)
        return false;
    page_heading(page, "Where the time goes");
    if (plan->usage.watched_us)
        page_text(page, "%s", describe_survey(&plan->usage, &plan->ranking).s);
    else
        page_text(page, "There has been no survey in %d days: run 'profctl survey'.", USAGE_DAYS);
    page_script(page, plan_js);
    write_members(page_widget(page, "plan", "time"), plan);
    page_end_widget(page);

    page_heading(page, "What is done");
    page_text(page, "%s Payback is how long a package needs to save the CPU time of its rebuilds.",
              describe_budget(plan).s);
    struct table table = {.columns = plan_columns};
    fill_plan_table(&table, plan, 0);
    page_table(page, "packages", &table);
    table_free(&table);

    page_heading(page, "Files");
    add_files(page, &plan->ranking);
    return page_finish(page, path, err);
}
