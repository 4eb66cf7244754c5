/*
 * The text format of records and logs: one row a line, fields between tabs, the first field naming
 * the kind of row. Backslash, tab and newline are escaped. Readers skip kinds they do not know.
 */
#ifndef BASE_ROWS_H
#define BASE_ROWS_H

#include "base/buf.h"
#include "base/strv.h"

void row_begin(struct buf *out, const char *kind);
void row_str(struct buf *out, const char *text);
void row_strs(struct buf *out, char *const *texts);
void row_u64(struct buf *out, uint64_t value);
void row_hex(struct buf *out, uint64_t value);
void row_end(struct buf *out);
/* A whole row of one field. */
void row_put_str(struct buf *out, const char *kind, const char *text);
void row_put_u64(struct buf *out, const char *kind, uint64_t value);

/* Replaces `row` with the next whole line; false at the end, and with in->failed on no memory. */
bool row_next(struct cursor *in, struct strv *row);
/* A missing or malformed field reads as "" or 0. */
const char *row_field(const struct strv *row, size_t index);
uint64_t row_field_u64(const struct strv *row, size_t index);
uint64_t row_field_hex(const struct strv *row, size_t index);
bool row_is(const struct strv *row, const char *kind);

#endif
