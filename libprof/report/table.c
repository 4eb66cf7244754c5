#include "report/table.h"

#include <math.h>
#include <string.h>

#include "report/escape.h"

/* A longer text pushes the rest of its own row to the right, and not every row. */
enum { MAX_PADDED_WIDTH = 60, INDENT = 2 };

size_t table_width(const struct table *table)
{
    size_t width = 0;
    while (width < TABLE_MAX_COLUMNS && table->columns[width].title)
        width++;
    return width;
}

void table_row(struct table *table, unsigned depth)
{
    table->failed |= !vec_add(&table->depths, depth);
}

void table_text(struct table *table, const char *text)
{
    const struct table_cell cell = {.number = *text ? 0 : NAN, .text = table->texts.len};
    buf_add_cstr(&table->texts, text);
    table->failed |= table->texts.failed || !vec_add(&table->cells, cell);
}

void table_number(struct table *table, double value)
{
    table->failed |= !vec_add(&table->cells, (struct table_cell){.number = value});
}

void table_free(struct table *table)
{
    vec_free(&table->cells);
    vec_free(&table->depths);
    buf_free(&table->texts);
}

const char *table_text_at(const struct table *table, size_t row, size_t column)
{
    return buf_str(&table->texts) + table->cells.at[row * table_width(table) + column].text;
}

double table_number_at(const struct table *table, size_t row, size_t column)
{
    return table->cells.at[row * table_width(table) + column].number;
}

bool table_column_is_blank(const struct table *table, size_t column)
{
    for (size_t row = 0; row < table->depths.len; row++)
        if (!isnan(table_number_at(table, row, column)))
            return false;
    return table->depths.len > 0;
}

size_t table_indented_column(const struct table *table)
{
    size_t column = table_width(table);
    while (column > 0 && table->columns[--column].kind != TABLE_TEXT)
        ;
    return column;
}

struct table_label table_format(enum table_kind kind, double value)
{
    static const struct {
        enum table_kind kind;
        int decimals;
        double least, unit;
        const char *suffix;
    } scales[] = {
        {TABLE_COUNT, 0, 0, 1, ""},
        {TABLE_DECIMAL, 2, 0, 1, ""},
        {TABLE_SHARE, 1, 0, 0.01, "%"},
        {TABLE_MICROSECONDS, 2, 1e6, 1e6, " s"},
        {TABLE_MICROSECONDS, 1, 1e3, 1e3, " ms"},
        {TABLE_MICROSECONDS, 0, 0, 1, " us"},
        {TABLE_BYTES, 2, 1e9, 1e9, " GB"},
        {TABLE_BYTES, 1, 1e6, 1e6, " MB"},
        {TABLE_BYTES, 1, 1e3, 1e3, " kB"},
        {TABLE_BYTES, 0, 0, 1, " B"},
    };
    struct table_label label = {""};
    for (size_t i = 0; i < COUNT_OF(scales) && !*label.s; i++)
        if (scales[i].kind == kind && fabs(value) >= scales[i].least)
            snprintf(label.s, sizeof label.s, "%.*f%s", scales[i].decimals, value / scales[i].unit,
                     scales[i].suffix);
    return label;
}

/* One cell as the terminal shows it. */
struct shown {
    struct table_label label;
    const char *text;
    size_t indent, width;
};

/* Line 0 holds the titles. */
static void show(const struct table *table, size_t line, size_t column, struct shown *out)
{
    const struct table_column *kind = &table->columns[column];
    *out = (struct shown){.text = kind->title};
    if (line && kind->kind == TABLE_TEXT) {
        out->text = table_text_at(table, line - 1, column);
        if (column == table_indented_column(table))
            out->indent = INDENT * (size_t)table->depths.at[line - 1];
    } else if (line) {
        out->label = table_format(kind->kind, table_number_at(table, line - 1, column));
        out->text = out->label.s;
    }
    out->width = out->indent;
    for (const char *at = out->text; *at; at++)
        out->width += (*at & 0xc0) != 0x80;
}

/* A column of width 0 is left out. */
static void write_line(const struct table *table, size_t line, const size_t *widths, FILE *out)
{
    size_t spaces = 0;
    for (size_t column = 0; column < table_width(table); column++) {
        if (!widths[column])
            continue;
        struct shown cell;
        show(table, line, column, &cell);
        const size_t padding = widths[column] > cell.width ? widths[column] - cell.width : 0;
        const bool left = table->columns[column].kind == TABLE_TEXT;
        spaces += left ? cell.indent : padding;
        if (*cell.text) {
            fprintf(out, "%*s", (int)spaces, "");
            escape_terminal(out, cell.text);
            spaces = 0;
        }
        spaces += (left ? padding : 0) + 2;
    }
    putc('\n', out);
}

bool table_write(const struct table *table, FILE *out)
{
    if (table->failed)
        return false;
    size_t widths[TABLE_MAX_COLUMNS] = {0};
    for (size_t column = 0; column < table_width(table); column++) {
        if (table_column_is_blank(table, column))
            continue;
        for (size_t line = 0; line <= table->depths.len; line++) {
            struct shown cell;
            show(table, line, column, &cell);
            if (cell.width > widths[column])
                widths[column] = cell.width < MAX_PADDED_WIDTH ? cell.width : MAX_PADDED_WIDTH;
        }
    }
    for (size_t line = 0; line <= table->depths.len; line++)
        write_line(table, line, widths, out);
    return true;
}

/* Writes `row` and the rows below it; gives the row after them. */
static size_t write_json_row(const struct table *table, size_t row, struct json *json)
{
    json_object(json, NULL);
    for (size_t column = 0; column < table_width(table); column++) {
        const struct table_column *kind = &table->columns[column];
        if (kind->kind == TABLE_TEXT)
            json_str(json, kind->key, table_text_at(table, row, column));
        else
            json_double(json, kind->key, table_number_at(table, row, column));
    }
    const unsigned depth = table->depths.at[row++];
    if (row < table->depths.len && table->depths.at[row] > depth) {
        json_array(json, "children");
        while (row < table->depths.len && table->depths.at[row] > depth)
            row = write_json_row(table, row, json);
        json_end_array(json);
    }
    json_end_object(json);
    return row;
}

void table_write_json_rows(const struct table *table, struct json *json)
{
    for (size_t row = 0; !table->failed && row < table->depths.len;)
        row = write_json_row(table, row, json);
}

bool table_write_json(const struct table *table, struct json *json, const char *key)
{
    json_array(json, key);
    table_write_json_rows(table, json);
    json_end_array(json);
    return !table->failed;
}
