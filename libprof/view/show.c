#include "view/show.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "match/share.h"
#include "record/used.h"
#include "report/demangle.h"
#include "report/page.h"

enum { PAGE_ROWS = 2000 };

struct hot {
    const struct target *target;
    const struct source *source;
    const struct function *function; /* NULL in the list of sources */
    uint64_t total, used;
};
typedef VEC(struct hot) hot_list;

struct hot_code {
    hot_list functions, sources;
    uint64_t total;
    bool has_match; /* an optimised build has said what it used */
    bool several_targets;
};

static int hottest_first(const void *left, const void *right)
{
    const struct hot *a = left, *b = right;
    int order = ORDER(b->total, a->total);
    order = order ? order : strcmp(a->source->path, b->source->path);
    order = order || !a->function ? order : strcmp(a->function->name, b->function->name);
    return order ? order : strcmp(a->target->name, b->target->name);
}

static bool add_source(struct hot_code *code, const struct map *used, const struct target *target,
                       const struct source *source)
{
    struct hot whole = {target, source, NULL, 0, 0};
    vec_each (function, &source->functions) {
        const struct hot hot = {target, source, function, function_total(function),
                                share_used_count(used, target, source, function)};
        whole.total = saturating_add(whole.total, hot.total);
        whole.used = saturating_add(whole.used, hot.used);
        if (!vec_add(&code->functions, hot))
            return false;
    }
    code->total = saturating_add(code->total, whole.total);
    return vec_add(&code->sources, whole);
}

static bool rank_code(const struct show *show, struct hot_code *code, prof_error *err)
{
    *code = (struct hot_code){.several_targets = show->profile->targets.len > 1};
    const struct package_build *last = show->package ? package_last_build(show->package) : NULL;
    struct map used = {0};
    code->has_match = last && last->phase == PHASE_OPTIMIZED;
    bool ok =
        !code->has_match || used_read(package_log_path(show->package, last->number).s, &used, err);
    vec_each (target, &show->profile->targets)
        vec_each (source, &target->sources)
            ok = ok && (add_source(code, &used, target, source) || fail_memory(err));
    vec_sort(&code->functions, hottest_first);
    vec_sort(&code->sources, hottest_first);
    map_free(&used);
    return ok;
}

static void hot_code_clear(struct hot_code *code)
{
    vec_free(&code->functions);
    vec_free(&code->sources);
}

#define HEAT_COLUMNS                                                                               \
    {"Share", TABLE_SHARE, NULL}, {"Counts", TABLE_COUNT, NULL}, {"Applied", TABLE_SHARE, NULL},   \
        {"Target", TABLE_TEXT, NULL},                                                              \
    {                                                                                              \
        "Source", TABLE_TEXT, NULL                                                                 \
    }
static const struct table_column source_columns[] = {HEAT_COLUMNS, {0}};
static const struct table_column function_columns[] = {
    HEAT_COLUMNS, {"Function", TABLE_TEXT, NULL}, {0}};

static void fill_table(struct table *table, const struct hot_code *code, const hot_list *list,
                       size_t limit)
{
    struct buf scratch = {0};
    for (size_t i = 0; i < list->len && i < limit && list->at[i].total; i++) {
        const struct hot *hot = &list->at[i];
        table_row(table, 0);
        table_number(table, (double)hot->total / (double)code->total);
        table_number(table, (double)hot->total);
        table_number(table, code->has_match ? (double)hot->used / (double)hot->total : NAN);
        table_text(table, code->several_targets ? hot->target->name : "");
        table_text(table, hot->source->path);
        if (hot->function)
            table_text(table, demangle(hot->function->name, &scratch));
    }
    buf_free(&scratch);
}

bool show_text(const struct show *show, size_t limit, FILE *out, prof_error *err)
{
    struct hot_code code;
    struct table table = {.columns = function_columns};
    bool ok = rank_code(show, &code, err);
    fill_table(&table, &code, &code.functions, limit);
    ok = ok && (table_write(&table, out) || fail_memory(err));
    table_free(&table);
    hot_code_clear(&code);
    return ok;
}

static void write_place(struct json *json, const struct hot_code *code, const struct hot *hot)
{
    json_str(json, "target", hot->target->name);
    json_str(json, "source", hot->source->path);
    json_u64(json, "total_count", hot->total);
    json_double(json, "matched",
                code->has_match && hot->total ? (double)hot->used / (double)hot->total : NAN);
}

bool show_json(const struct show *show, struct json *json, prof_error *err)
{
    struct hot_code code;
    const bool ok = rank_code(show, &code, err);
    json_array(json, "functions");
    vec_each (hot, &code.functions) {
        json_object(json, NULL);
        json_str(json, "name", hot->function->name);
        json_u64(json, "max_count", function_max(hot->function));
        write_place(json, &code, hot);
        json_end_object(json);
    }
    json_end_array(json);
    json_array(json, "sources");
    vec_each (hot, &code.sources) {
        json_object(json, NULL);
        write_place(json, &code, hot);
        json_u64(json, "runs", hot->source->runs);
        json_u64(json, "sum_max", hot->source->sum_max);
        json_end_object(json);
    }
    json_end_array(json);
    hot_code_clear(&code);
    return ok;
}

static void add_table(struct page *page, const char *id, const struct table_column *columns,
                      const struct hot_code *code, const hot_list *list)
{
    struct table table = {.columns = columns};
    fill_table(&table, code, list, PAGE_ROWS);
    page_table(page, id, &table);
    table_free(&table);
}

static void add_match(struct page *page, const struct package *package)
{
    static const struct table_column columns[] = {{"Counts", TABLE_COUNT, NULL},
                                                  {"Source", TABLE_TEXT, NULL},
                                                  {"Function", TABLE_TEXT, NULL},
                                                  {0}};
    page_heading(page, "What matched");
    page_text(page, "The last optimised build used %.1f%% of the profile.%s",
              floor(package->matched * 1000 + 1e-6) / 10,
              package->lost.len ? " These are the hottest functions that had changed or gone."
                                : "");
    struct table table = {.columns = columns};
    struct buf scratch = {0};
    vec_each (lost, &package->lost) {
        table_row(&table, 0);
        table_number(&table, (double)lost->count);
        table_text(&table, lost->source);
        table_text(&table, demangle(lost->name, &scratch));
    }
    if (package->lost.len)
        page_table(page, "lost", &table);
    table_free(&table);
    buf_free(&scratch);
}

bool show_html(const struct show *show, const char *path, prof_error *err)
{
    struct hot_code code;
    struct page *page = rank_code(show, &code, err)
                            ? page_begin(path_of("Profile of %s", show->title).s, err)
                            : NULL;
    if (page) {
        page_text(page, "%" PRIu64 " counts in %zu functions of %zu sources.", code.total,
                  code.functions.len, code.sources.len);
        if (show->package)
            page_text(page, "Evidence: %s.", evidence_describe(&show->evidence).s);
        if (show->package && !isnan(show->package->matched))
            add_match(page, show->package);
        page_heading(page, "Hot sources");
        add_table(page, "sources", source_columns, &code, &code.sources);
        page_heading(page, "Hot functions");
        add_table(page, "functions", function_columns, &code, &code.functions);
    }
    const bool ok = page && page_finish(page, path, err);
    hot_code_clear(&code);
    return ok;
}
