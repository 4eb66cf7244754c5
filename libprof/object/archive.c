#include "object/archive.h"

#include <ar.h>
#include <ctype.h>
#include <string.h>

bool archive_walk_begin(struct archive_walk *walk, const void *data, size_t len)
{
    *walk = (struct archive_walk){cursor_over(data, len), cursor_over(NULL, 0), false};
    const uint8_t *magic = cursor_take(&walk->in, SARMAG);
    walk->thin = magic && memcmp(magic, "!<thin>\n", SARMAG) == 0;
    return magic && (walk->thin || memcmp(magic, ARMAG, SARMAG) == 0);
}

static size_t decimal(const char *digits, size_t width)
{
    size_t value = 0;
    for (size_t i = 0; i < width && isdigit((unsigned char)digits[i]); i++)
        value = value * 10 + (size_t)(digits[i] - '0');
    return value;
}

static struct path member_name(const struct archive_walk *walk, const struct ar_hdr *header)
{
    struct cursor text = cursor_over(header->ar_name, sizeof header->ar_name);
    char terminator = '/';
    if (header->ar_name[0] == '/') {
        text = walk->long_names;
        cursor_take(&text, decimal(header->ar_name + 1, sizeof header->ar_name - 1));
        terminator = '\n';
    }
    const uint8_t *end = memchr(text.at, terminator, cursor_left(&text));
    if (end && end > text.at && end[-1] == '/')
        end--;
    return path_of("%.*s", end ? (int)(end - text.at) : 0, (const char *)text.at);
}

bool archive_walk_next(struct archive_walk *walk, struct archive_member *member)
{
    for (const struct ar_hdr *header;
         (header = (const void *)cursor_take(&walk->in, sizeof *header));) {
        const size_t len = decimal(header->ar_size, sizeof header->ar_size);
        const bool is_table =
            header->ar_name[0] == '/' && !isdigit((unsigned char)header->ar_name[1]);
        const bool is_stored = is_table || !walk->thin;
        const struct cursor data = cursor_split(&walk->in, is_stored ? len : 0);
        if (data.failed)
            return false;
        if (is_stored && len % 2 && cursor_left(&walk->in))
            cursor_u8(&walk->in);
        if (!is_table) {
            *member =
                (struct archive_member){member_name(walk, header), is_stored ? data.at : NULL, len};
            return true;
        }
        if (header->ar_name[1] == '/')
            walk->long_names = data;
    }
    return false;
}

void archive_replace(struct cursor *rest, const struct archive_member *member,
                     const struct buf *content, struct buf *out)
{
    const size_t tail = sizeof(struct ar_hdr) - offsetof(struct ar_hdr, ar_size);
    const size_t kept = (size_t)(member->data - rest->at) - tail;
    buf_add(out, cursor_take(rest, kept), kept);
    cursor_take(rest, tail + member->len);
    if (member->len % 2 && cursor_left(rest))
        cursor_u8(rest);
    buf_printf(out, "%-10zu" ARFMAG, content->len);
    buf_add(out, content->data, content->len);
    if (content->len % 2)
        buf_add_u8(out, '\n');
}
