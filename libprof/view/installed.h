/* The part of a package's status that tells which build is installed now. */
#ifndef VIEW_INSTALLED_H
#define VIEW_INSTALLED_H

#include "package/status.h"
#include "report/json.h"

/* Whole lines, or nothing. */
void report_installed(FILE *out, const struct package *package, const struct installation *now);
/* Members of the package's object. */
void report_installed_json(struct json *json, const struct package *package,
                           const struct installation *now);
/* The user's next step if the last build is not what runs; else NULL. */
const char *installed_next_step(const struct package *package, const struct package_status *status);

#endif
