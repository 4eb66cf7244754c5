/* What a package's build says of itself, in its log and in the package. */
#ifndef STAGE_EVIDENCE_H
#define STAGE_EVIDENCE_H

#include "stage/stage.h"

/* All of these need a stage whose files stage_installed has seen. */

/* One line for the log: the package, its mode, and the share of the profile that applied. */
struct path evidence_line(const struct stage *stage);
/* "optimized PERCENT" for a package that is to be marked so, else "". */
struct path evidence_mark(const struct stage *stage);
/* Fails if the build had a profile, and used less of it than the setting require_match asks. */
bool evidence_check(const struct store *store, const struct stage *stage, prof_error *err);

#endif
