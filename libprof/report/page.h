/* One self-contained HTML page, which works offline. All text is escaped here. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/flame.h"
#include "report/table.h"

struct page;

/* NULL when memory is short. Later failures are sticky, and page_finish reports them. */
struct page *page_begin(const char *title, prof_error *err);
/* Replaces the file at `path` in one step, and frees the page. */
bool page_finish(struct page *page, const char *path, prof_error *err);

/* Starts a section, which the bar at the top links to. */
void page_heading(struct page *page, const char *text);
void page_text(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* A click on a title sorts; a click on a row shows the rows below it. */
void page_table(struct page *page, const char *id, const struct table *table);
/* A click zooms, and a search marks frames. The weights are TABLE_COUNT or TABLE_MICROSECONDS. */
void page_flame(struct page *page, const char *id, const struct flame *flame, enum table_kind unit);

/*
 * A part with a script of its own, which sets `widgets.KIND = (element, data) => ...`. Between the
 * two calls, write the members of `data`.
 */
struct json *page_widget(struct page *page, const char *kind, const char *id);
void page_end_widget(struct page *page);
void page_script(struct page *page, const unsigned char *script);

#endif
