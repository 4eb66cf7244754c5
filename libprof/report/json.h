/* Writing JSON. `key` is NULL for the top value and for the items of an array. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start with {.out = FILE}. A newline follows the top value. */
struct json {
    FILE *out;
    unsigned depth;
    bool comma;
};

void json_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_array(struct json *json, const char *key);
void json_end_array(struct json *json);
/* A NULL text, and a number that is not finite, are written as null. */
void json_str(struct json *json, const char *key, const char *text);
void json_double(struct json *json, const char *key, double value);
void json_u64(struct json *json, const char *key, uint64_t value);
void json_i64(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);
/* An array from a NULL-terminated list, which may itself be NULL. */
void json_strs(struct json *json, const char *key, char *const *texts);

#endif
