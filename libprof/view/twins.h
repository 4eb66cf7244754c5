/* What `status` says of a package that was built with one_in. */
#ifndef VIEW_TWINS_H
#define VIEW_TWINS_H

#include <stdio.h>

#include "report/json.h"
#include "store/package.h"

/* Prints nothing for another package. */
void report_twins(FILE *out, const struct store *store, const struct package *package);
/* These add members to the package's object, and to that of the binary with this path. */
void report_twins_json(struct json *json, const struct store *store, const struct package *package);
void report_obstacle_json(struct json *json, const struct store *store,
                          const struct package *package, const char *path);

#endif
