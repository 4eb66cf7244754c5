/* The tables that a report is made of, whatever form it takes. */
#ifndef TRACE_SECTIONS_H
#define TRACE_SECTIONS_H

#include "report/table.h"
#include "trace/summary.h"

struct report_section {
    const char *key, *title;
    enum totals_kind totals;
    bool lists_children; /* its rows are the totals' second level */
    enum figure order;   /* also what a share is of, and what a diff compares */
    enum figure sum;     /* what an average is of */
    const struct table_column *columns;
};

/* Ends with a zeroed one. */
extern const struct report_section trace_sections[];

/* The longest name that a terminal is shown whole. */
enum { SECTION_TEXT_NAME_LEN = 160 };

struct section_limits {
    size_t rows, children, name_len;
};
#define SECTION_NO_LIMITS ((struct section_limits){SIZE_MAX, SIZE_MAX, SIZE_MAX})

bool section_lists(const struct report_section *section, const struct totals_row *row);
/* Adds a row's demangled name as the table's next cell. */
void section_add_name(struct table *table, const struct totals *totals, uint32_t row,
                      size_t most_len);
/* Is given a table in parts, each of whole groups of rows; with a limit on rows, in one part. */
struct section_sink {
    void (*write)(const struct section_sink *sink, const struct table *part);
    void *out;
    const char *key, *title;
};
/* The slowest rows first. False when memory is short. */
bool section_write(const struct trace_summary *summary, const struct report_section *section,
                   struct section_limits limits, const struct section_sink *sink);
/* How long each number of jobs ran at once. */
struct table parallelism_table(const struct trace_summary *summary);

#endif
