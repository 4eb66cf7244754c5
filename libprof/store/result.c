#include "store/result.h"

#include <math.h>
#include <stdio.h>

#include "base/rows.h"

/* A gain is stored as the ratio of the two times in millionths, which no locale reads differently.
 */
#define RATIO_UNIT 1e6
#define RATIO_LIMIT 1e6

static void add_gain(struct buf *out, double gain)
{
    row_u64(out, (uint64_t)llround(fmin(1 + gain, RATIO_LIMIT) * RATIO_UNIT));
}

static double gain_at(const struct strv *row, size_t field)
{
    return fmin((double)row_field_u64(row, field) / RATIO_UNIT, RATIO_LIMIT) - 1;
}

void result_write_rows(const struct build_result *result, struct buf *out)
{
    if (result->effort != EFFORT_NONE) {
        row_begin(out, "effort");
        row_str(out, effort_name(result->effort));
        row_hex(out, result->build);
        row_str(out, result->held_back);
        row_end(out);
    }
    if (result->limit != EFFORT_NONE)
        row_put_str(out, "effort-limit", effort_name(result->limit));
    if (result->advice.max)
        row_put_str(out, "advice", "max");
    if (result->advice.no_interposition)
        row_put_str(out, "advice", "no-interposition");
    if (result->measured.pairs) {
        row_begin(out, "measured");
        row_u64(out, result->measured.pairs);
        add_gain(out, result->measured.gain);
        add_gain(out, result->measured.low);
        add_gain(out, result->measured.high);
        row_end(out);
    }
}

bool result_read_row(const struct strv *row, struct build_result *result)
{
    if (row_is(row, "effort")) {
        result->effort = effort_named(row_field(row, 1));
        result->build = row_field_hex(row, 2);
        snprintf(result->held_back, sizeof result->held_back, "%s", row_field(row, 3));
    } else if (row_is(row, "effort-limit")) {
        result->limit = effort_named(row_field(row, 1));
    } else if (row_is(row, "advice")) {
        result->advice.max |= str_eq(row_field(row, 1), "max");
        result->advice.no_interposition |= str_eq(row_field(row, 1), "no-interposition");
    } else if (row_is(row, "measured")) {
        result->measured = (struct comparison){(size_t)row_field_u64(row, 1), gain_at(row, 2),
                                               gain_at(row, 3), gain_at(row, 4)};
    } else {
        return false;
    }
    return true;
}
