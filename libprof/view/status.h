/* Telling people, and programs, about a package. */
#ifndef VIEW_STATUS_H
#define VIEW_STATUS_H

#include "evidence/evidence.h"
#include "report/json.h"

/* How much of the profile the last optimised build used, and the hottest functions that it lost. */
void report_match(FILE *out, const struct store *store, const struct package *package);
void report_match_json(struct json *json, const struct package *package);

/* Members of an object. */
void report_evidence_json(struct json *json, const struct evidence *evidence);

void report_status(FILE *out, const struct store *store, const struct package *package,
                   const struct package_status *status, const struct evidence *evidence);
/* One object. */
void report_status_json(struct json *json, const struct store *store, const struct package *package,
                        const struct package_status *status, const struct evidence *evidence);

#endif
