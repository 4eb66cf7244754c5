/* Builds that keep the objects of the one before, as `dpkg-buildpackage -nc` does. */
#ifndef STAGE_RESUME_H
#define STAGE_RESUME_H

#include "stage/stage.h"

/* Keeps a failed build's records in the store, until the package's next build or gc. */
bool resume_keep_failed(const struct store *store, const struct stage *stage, prof_error *err);

/*
 * For a stage that has just begun. If `resumes`, gives it the records of the build before, failed
 * or not, provided that it had the same folder and mode. Then forgets the failed one.
 */
bool resume_begin(const struct store *store, const struct stage *stage, bool resumes,
                  prof_error *err);

#endif
