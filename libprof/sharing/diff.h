/* Showing how two profiles differ. */
#ifndef SHARING_DIFF_H
#define SHARING_DIFF_H

#include "profile/difference.h"
#include "report/json.h"

/* The overlap, and the `limit` functions that differ most. */
bool diff_text(const struct difference *difference, size_t limit, FILE *out, prof_error *err);
/* One object, with every function that ran. */
void diff_json(const struct difference *difference, struct json *json);

#endif
