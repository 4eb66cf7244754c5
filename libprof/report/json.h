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
/* A loop over a VEC that writes an array of objects. The body writes members, and must not leave.
 */
#define json_each(item, json, key, v)                                                              \
    for (bool item##_all = (json_array(json, key), true); item##_all;                              \
         json_end_array(json), item##_all = false)                                                 \
        vec_each (item, v)                                                                         \
            for (bool item##_one = (json_object(json, NULL), true); item##_one;                    \
                 json_end_object(json), item##_one = false)

/* A NULL text, and a number that is not finite, are written as null. */
void json_str(struct json *json, const char *key, const char *text);
void json_double(struct json *json, const char *key, double value);
void json_u64(struct json *json, const char *key, uint64_t value);
void json_i64(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);
/* An array from a NULL-terminated list, which may itself be NULL. */
void json_strs(struct json *json, const char *key, char *const *texts);

#endif
