#include "report/json.h"

#include <inttypes.h>
#include <math.h>

#include "report/escape.h"

static FILE *begin_value(struct json *json, const char *key)
{
    if (json->comma)
        putc(',', json->out);
    json->comma = true;
    if (key) {
        escape_json(json->out, key);
        putc(':', json->out);
    }
    return json->out;
}

static void open_with(struct json *json, const char *key, char bracket)
{
    putc(bracket, begin_value(json, key));
    json->depth++;
    json->comma = false;
}

static void close_with(struct json *json, char bracket)
{
    putc(bracket, json->out);
    json->comma = --json->depth > 0;
    if (!json->depth)
        putc('\n', json->out);
}

void json_object(struct json *json, const char *key)
{
    open_with(json, key, '{');
}

void json_end_object(struct json *json)
{
    close_with(json, '}');
}

void json_array(struct json *json, const char *key)
{
    open_with(json, key, '[');
}

void json_end_array(struct json *json)
{
    close_with(json, ']');
}

void json_str(struct json *json, const char *key, const char *text)
{
    if (text)
        escape_json(begin_value(json, key), text);
    else
        fputs("null", begin_value(json, key));
}

void json_double(struct json *json, const char *key, double value)
{
    if (isfinite(value))
        fprintf(begin_value(json, key), "%.15g", value);
    else
        json_str(json, key, NULL);
}

void json_u64(struct json *json, const char *key, uint64_t value)
{
    fprintf(begin_value(json, key), "%" PRIu64, value);
}

void json_i64(struct json *json, const char *key, int64_t value)
{
    fprintf(begin_value(json, key), "%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
    fputs(value ? "true" : "false", begin_value(json, key));
}

void json_strs(struct json *json, const char *key, char *const *texts)
{
    json_array(json, key);
    for (; texts && *texts; texts++)
        json_str(json, NULL, *texts);
    json_end_array(json);
}
