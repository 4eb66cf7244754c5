#include "base/rows.h"

#include <inttypes.h>
#include <string.h>

void row_begin(struct buf *out, const char *kind)
{
    buf_add_str(out, kind);
}

void row_str(struct buf *out, const char *text)
{
    buf_add_u8(out, '\t');
    for (;; text++) {
        const size_t plain = strcspn(text, "\\\t\n");
        buf_add(out, text, plain);
        text += plain;
        if (!*text)
            return;
        buf_add_str(out, *text == '\t' ? "\\t" : *text == '\n' ? "\\n" : "\\\\");
    }
}

void row_strs(struct buf *out, char *const *texts)
{
    for (; texts && *texts; texts++)
        row_str(out, *texts);
}

void row_u64(struct buf *out, uint64_t value)
{
    buf_printf(out, "\t%" PRIu64, value);
}

void row_hex(struct buf *out, uint64_t value)
{
    buf_printf(out, "\t%016" PRIx64, value);
}

void row_end(struct buf *out)
{
    buf_add_u8(out, '\n');
}

void row_put_str(struct buf *out, const char *kind, const char *text)
{
    row_begin(out, kind);
    row_str(out, text);
    row_end(out);
}

void row_put_u64(struct buf *out, const char *kind, uint64_t value)
{
    row_begin(out, kind);
    row_u64(out, value);
    row_end(out);
}

static void unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        const bool escaped = *from == '\\' && from[1];
        from += escaped;
        *to++ = (char)(escaped && *from == 't' ? '\t' : escaped && *from == 'n' ? '\n' : *from);
    }
    *to = '\0';
}

bool row_next(struct cursor *in, struct strv *row)
{
    strv_free(row);
    const uint8_t *end = memchr(in->at, '\n', cursor_left(in));
    if (!end)
        return false;
    while (in->at <= end) {
        const uint8_t *tab = memchr(in->at, '\t', (size_t)(end - in->at)), *stop = tab ? tab : end;
        strv_add_len(row, (const char *)in->at, (size_t)(stop - in->at));
        if (row->failed) {
            strv_free(row);
            *in = (struct cursor){in->end, in->end, true};
            return false;
        }
        unescape(row->at[row->len - 1]);
        in->at = stop + 1;
    }
    return true;
}

const char *row_field(const struct strv *row, size_t index)
{
    return index < row->len ? row->at[index] : "";
}

uint64_t row_field_u64(const struct strv *row, size_t index)
{
    uint64_t value;
    return str_to_u64(row_field(row, index), 10, &value) ? value : 0;
}

uint64_t row_field_hex(const struct strv *row, size_t index)
{
    uint64_t value;
    return str_to_u64(row_field(row, index), 16, &value) ? value : 0;
}

bool row_is(const struct strv *row, const char *kind)
{
    return str_eq(row_field(row, 0), kind);
}
