#include "sharing/diff.h"

#include <inttypes.h>
#include <math.h>

#include "report/demangle.h"
#include "report/table.h"

static const char *remark(const struct function_difference *function)
{
    return !function->total[1]   ? "only in A"
           : !function->total[0] ? "only in B"
           : function->reshaped  ? "changed"
                                 : "";
}

bool diff_text(const struct difference *difference, size_t limit, FILE *out, prof_error *err)
{
    static const struct table_column columns[] = {{"Difference", TABLE_SHARE, NULL},
                                                  {"A", TABLE_SHARE, NULL},
                                                  {"B", TABLE_SHARE, NULL},
                                                  {"Note", TABLE_TEXT, NULL},
                                                  {"Source", TABLE_TEXT, NULL},
                                                  {"Function", TABLE_TEXT, NULL},
                                                  {0}};
    struct table table = {.columns = columns};
    struct buf scratch = {0};
    size_t rows = 0;
    vec_each (function, &difference->functions) {
        if (function->difference <= 0 || rows == limit)
            break;
        rows++;
        table_row(&table, 0);
        table_number(&table, function->difference);
        table_number(&table, function->share[0]);
        table_number(&table, function->share[1]);
        table_text(&table, remark(function));
        table_text(&table, function->source);
        table_text(&table, demangle(function->name, &scratch));
    }
    /* Rounded down, so that 100% means all of it. */
    fprintf(out, "Overlap: %.1f%% (A has %" PRIu64 " counts, B has %" PRIu64 ")\n%s",
            floor(difference->overlap * 1000 + 1e-6) / 10, difference->total[0],
            difference->total[1], rows ? "\n" : "");
    const bool ok = !rows || table_write(&table, out) || fail_memory(err);
    table_free(&table);
    buf_free(&scratch);
    return ok;
}

void diff_json(const struct difference *difference, struct json *json)
{
    json_object(json, NULL);
    json_double(json, "overlap", difference->overlap);
    json_u64(json, "total_a", difference->total[0]);
    json_u64(json, "total_b", difference->total[1]);
    json_each (function, json, "functions", &difference->functions) {
        json_str(json, "target", function->target);
        json_str(json, "source", function->source);
        json_str(json, "name", function->name);
        json_u64(json, "total_a", function->total[0]);
        json_u64(json, "total_b", function->total[1]);
        json_double(json, "difference", function->difference);
        json_bool(json, "changed", function->reshaped);
    }
    json_end_object(json);
}
