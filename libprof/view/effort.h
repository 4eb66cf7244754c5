/* An optimised package's effort and measured gain, for people and in JSON. */
#ifndef VIEW_EFFORT_H
#define VIEW_EFFORT_H

#include <stdio.h>

#include "report/json.h"
#include "store/result.h"

/* One line, such as "7.1% faster (95% confidence interval ...)". */
void report_gain(FILE *out, const struct comparison *measured);
/* An object, or null if nothing was measured. */
void report_gain_json(struct json *json, const char *key, const struct comparison *measured);

/* Indented lines for whatever is known. */
void report_result(FILE *out, const struct build_result *result);
/* The members "effort", "held_back" and "measured", which are null if not known; "hints". */
void report_result_json(struct json *json, const struct build_result *result);

#endif
