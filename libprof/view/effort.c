#include "view/effort.h"

#include <math.h>

#include "report/escape.h"

void report_gain(FILE *out, const struct comparison *measured)
{
    if (measured->low <= 0 && measured->high >= 0)
        fputs("no measurable difference", out);
    else
        fprintf(out, "%.1f%% %s", fabs(measured->gain) * 100,
                measured->gain > 0 ? "faster" : "slower");
    fprintf(out, " (95%% confidence interval %+.1f%% to %+.1f%%, %zu pairs of runs)\n",
            measured->low * 100, measured->high * 100, measured->pairs);
}

void report_gain_json(struct json *json, const char *key, const struct comparison *measured)
{
    if (!measured->pairs) {
        json_str(json, key, NULL);
        return;
    }
    json_object(json, key);
    json_double(json, "gain", measured->gain);
    json_double(json, "low", measured->low);
    json_double(json, "high", measured->high);
    json_u64(json, "pairs", measured->pairs);
    json_end_object(json);
}

static bool suggests_max(const struct build_result *result)
{
    return result->advice.max && result->limit == EFFORT_NONE;
}

void report_result(FILE *out, const struct build_result *result)
{
    if (result->effort != EFFORT_NONE)
        fprintf(out, "  effort: %s\n", effort_name(result->effort));
    if (*result->held_back) {
        fputs("  held back: ", out);
        escape_terminal(out, result->held_back);
        fputc('\n', out);
    }
    if (result->measured.pairs) {
        fputs("  measured: ", out);
        report_gain(out, &result->measured);
    }
    if (suggests_max(result))
        fputs("  hint: small functions are often called from other files, so '--effort max' is "
              "likely to add much\n",
              out);
    if (result->advice.no_interposition)
        fputs("  hint: a library often calls its own exports. If nothing overrides them, set "
              "'interposition = no' and train again\n",
              out);
}

void report_result_json(struct json *json, const struct build_result *result)
{
    json_str(json, "effort", effort_name(result->effort));
    json_str(json, "held_back", *result->held_back ? result->held_back : NULL);
    report_gain_json(json, "measured", &result->measured);
    struct strv hints = {0};
    if (suggests_max(result))
        strv_add(&hints, "effort = max");
    if (result->advice.no_interposition)
        strv_add(&hints, "interposition = no");
    json_strs(json, "hints", hints.at);
    strv_free(&hints);
}
