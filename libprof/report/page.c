#include "report/page.h"

#include <math.h>
#include <stdarg.h>

#include "base/fs.h"
#include "report/escape.h"

static const unsigned char style[] = {
#include "libprof/report/page.css.inc"
};
static const unsigned char page_js[] = {
#include "libprof/report/page.js.inc"
};
static const unsigned char flame_js[] = {
#include "libprof/report/flame.js.inc"
};

struct page {
    struct json json;
    struct buf content; /* filled by json.out */
    bool failed;
};

static void write_element(struct page *page, const char *tag, const char *text)
{
    fprintf(page->json.out, "<%s>", tag);
    escape_html(page->json.out, text);
    fprintf(page->json.out, "</%s>\n", tag);
}

struct page *page_begin(const char *title, prof_error *err)
{
    struct page *page = calloc(1, sizeof *page);
    FILE *out = page ? open_memstream(&page->content.data, &page->content.len) : NULL;
    if (!out) {
        free(page);
        fail_memory(err);
        return NULL;
    }
    page->json.out = out;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n",
          out);
    write_element(page, "title", title);
    fprintf(out, "<style>\n%s</style>\n<body>\n", style);
    page_script(page, page_js);
    page_script(page, flame_js);
    write_element(page, "h1", title);
    fputs("<nav></nav>\n", out);
    return page;
}

bool page_finish(struct page *page, const char *path, prof_error *err)
{
    fputs("<script>startPage();</script>\n</body>\n</html>\n", page->json.out);
    page->failed |= ferror(page->json.out) != 0;
    page->content.failed = fclose(page->json.out) != 0 || page->failed;
    const bool ok = fs_write(path, &page->content, 0, err);
    buf_free(&page->content);
    free(page);
    return ok;
}

void page_heading(struct page *page, const char *text)
{
    write_element(page, "h2", text);
}

void page_text(struct page *page, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0) {
        page->failed = true;
    } else {
        write_element(page, "p", text);
        free(text);
    }
    va_end(args);
}

static void write_cell(FILE *out, const struct table *table, size_t row, size_t column)
{
    const enum table_kind kind = table->columns[column].kind;
    const double value = table_number_at(table, row, column);
    if (kind != TABLE_TEXT) {
        fprintf(out, "<td data-value=\"%.15g\">%s", isnan(value) ? 0 : value,
                table_format(kind, value).s);
        return;
    }
    fputs(column == table_indented_column(table) ? "<td class=\"name\">" : "<td>", out);
    escape_html(out, table_text_at(table, row, column));
}

void page_table(struct page *page, const char *id, const struct table *table)
{
    page->failed |= table->failed;
    if (table->failed)
        return;
    FILE *out = page->json.out;
    bool shown[TABLE_MAX_COLUMNS] = {0};
    fprintf(out, "<table id=\"%s\">\n<thead><tr>", id);
    for (size_t column = 0; column < table_width(table); column++) {
        shown[column] = !table_column_is_blank(table, column);
        if (!shown[column])
            continue;
        fputs(table->columns[column].kind == TABLE_TEXT ? "<th>" : "<th class=\"number\">", out);
        fputs("<button>", out);
        escape_html(out, table->columns[column].title);
        fputs("</button></th>", out);
    }
    fputs("<tbody>\n", out);
    for (size_t row = 0; row < table->depths.len; row++) {
        const unsigned depth = table->depths.at[row];
        fprintf(out, "<tr data-depth=\"%u\"%s>", depth, depth ? " hidden" : "");
        for (size_t column = 0; column < table_width(table); column++)
            if (shown[column])
                write_cell(out, table, row, column);
        fputs("</tr>\n", out);
    }
    fputs("</table>\n", out);
}

void page_flame(struct page *page, const char *id, const struct flame *flame, enum table_kind unit)
{
    page->failed |= flame->failed;
    struct json *json = page_widget(page, "flame", id);
    json_bool(json, "isTime", unit == TABLE_MICROSECONDS);
    flame_write_json(flame, json);
    page_end_widget(page);
}

struct json *page_widget(struct page *page, const char *kind, const char *id)
{
    fprintf(page->json.out, "<div id=\"%s\" data-widget=\"%s\"><script type=\"application/json\">",
            id, kind);
    json_object(&page->json, NULL);
    return &page->json;
}

void page_end_widget(struct page *page)
{
    json_end_object(&page->json);
    fputs("</script></div>\n", page->json.out);
}

void page_script(struct page *page, const unsigned char *script)
{
    fprintf(page->json.out, "<script>\n%s</script>\n", script);
}
