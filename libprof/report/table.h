/* A table that is filled once, then written for a terminal, as JSON or into a page. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <stdio.h>

#include "base/buf.h"
#include "base/vec.h"
#include "report/json.h"

enum table_kind {
    TABLE_TEXT,
    TABLE_COUNT,
    TABLE_DECIMAL,
    TABLE_SHARE, /* 0 to 1, shown as a percentage */
    TABLE_MICROSECONDS,
    TABLE_BYTES,
};

/* A list of columns ends with a zeroed one. Text of any length is best put last. */
struct table_column {
    const char *title;
    enum table_kind kind;
    const char *key; /* for table_write_json */
};

struct table_cell {
    double number;
    size_t text; /* an offset in `texts` */
};

/* Start with {.columns = ...}. Failure is sticky. */
struct table {
    const struct table_column *columns;
    VEC(struct table_cell) cells;
    VEC(unsigned) depths;
    struct buf texts;
    bool failed;
};

/* Starts a row. One of depth 1 or more belongs to the last shallower row, and is indented. */
void table_row(struct table *table, unsigned depth);
/* These fill the row's next cell. NAN leaves it blank, and a column of blanks is not shown. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double value);
void table_free(struct table *table);

/* Aligned under the titles, with control characters escaped. False if filling the table failed. */
bool table_write(const struct table *table, FILE *out);
/* An array with an object for each row; the rows below one are its "children". */
bool table_write_json(const struct table *table, struct json *json, const char *key);
/* The same objects, into an array that is already open. */
void table_write_json_rows(const struct table *table, struct json *json);

/* For other writers. */
enum { TABLE_MAX_COLUMNS = 16 };
struct table_label {
    char s[40];
};
size_t table_width(const struct table *table);
const char *table_text_at(const struct table *table, size_t row, size_t column);
double table_number_at(const struct table *table, size_t row, size_t column);
bool table_column_is_blank(const struct table *table, size_t column);
/* The column that shows depth: the last one of text. */
size_t table_indented_column(const struct table *table);
/* A number as people read it: "1.25 s", "12.5%", "3.0 MB". */
struct table_label table_format(enum table_kind kind, double value);

#endif
