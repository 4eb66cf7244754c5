/* Reading the tables that guest libraries add to in place; see hooks/runtime/table_format.h. */
#ifndef STORE_TABLE_H
#define STORE_TABLE_H

#include "base/buf.h"

/*
 * If `content` is a table, replaces it by a run file with the same origin and counts. Anything else
 * is left as it is. The input is untrusted. Messages do not name the file.
 */
bool table_to_run_file(struct buf *content, prof_error *err);

#endif
