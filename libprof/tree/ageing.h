/* Turning a file's time back, so that make remakes it although it is not deleted. */
#ifndef TREE_AGEING_H
#define TREE_AGEING_H

#include "record/log.h"

/* By 34 years: older than any source, and undone with no record. False if it is that old. */
bool age_file(const char *path);
/* Undoes that, unless the file has been written since. With a log, only if its build wrote it. */
void unage_file(const struct build_log *log, const char *path);

#endif
