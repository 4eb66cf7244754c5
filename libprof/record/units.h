/*
 * What an instrumented build leaves for reading its binaries' runs. units/ID is a profile without
 * counts that lists the functions of one compile; binaries/ID describes one link, as rows.
 */
#ifndef RECORD_UNITS_H
#define RECORD_UNITS_H

#include "base/path.h"
#include "profile/file.h"

enum { RECORD_MAX_BYTES = 1 << 30 };

struct path unit_path(const char *records_dir, uint64_t unit);
struct path binary_record_path(const char *records_dir, uint64_t binary);

bool unit_write(const char *records_dir, uint64_t unit, const struct profile *profile,
                prof_error *err);
bool binary_record_write(const char *records_dir, uint64_t binary, const struct buf *rows,
                         prof_error *err);
/* A binary that needed no record reads as no rows. */
bool binary_record_read(const char *records_dir, uint64_t binary, struct buf *rows,
                        prof_error *err);
/* Copies every record; for builds whose user cannot write to the store. Follows no link. */
bool records_copy(const char *from_dir, const char *to_dir, prof_error *err);

#endif
