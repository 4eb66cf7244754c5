#include "object/archive.h"

#include <ctype.h>
#include <string.h>

bool archive_walk_begin(struct archive_walk *walk, const void *data, size_t len)
{
    *walk = (struct archive_walk){.in = cursor_over(data, len), .long_names = cursor_over("", 0)};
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

static size_t size_of(const struct ar_hdr *header)
{
    return decimal(header->ar_size, sizeof header->ar_size);
}

/* The symbol index, or the list of long names. */
static bool is_table(const struct ar_hdr *header)
{
    return header->ar_name[0] == '/' && !isdigit((unsigned char)header->ar_name[1]);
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

/* The next member or table, or NULL. `data` is left empty for a thin archive's member. */
static const struct ar_hdr *take_entry(struct archive_walk *walk, struct cursor *data)
{
    const struct ar_hdr *header = (const void *)cursor_take(&walk->in, sizeof *header);
    const size_t len = header && (is_table(header) || !walk->thin) ? size_of(header) : 0;
    *data = cursor_split(&walk->in, len);
    if (len % 2 && cursor_left(&walk->in))
        cursor_u8(&walk->in);
    return walk->in.failed ? NULL : header;
}

bool archive_walk_index(struct archive_walk *walk, struct cursor *index, prof_error *err)
{
    if (cursor_left(&walk->in) < sizeof(struct ar_hdr) || memcmp(walk->in.at, "/ ", 2) != 0)
        return fail_invalid(err, "the archive has no 32-bit symbol index; run ranlib on it");
    return take_entry(walk, index) || fail_invalid(err, "the archive is cut short");
}

bool archive_walk_next(struct archive_walk *walk, struct archive_member *member)
{
    const struct ar_hdr *header;
    struct cursor data;
    while ((header = take_entry(walk, &data)) && is_table(header))
        if (header->ar_name[1] == '/')
            walk->long_names = data;
    walk->header = header;
    if (header)
        *member = (struct archive_member){member_name(walk, header), walk->thin ? NULL : data.at,
                                          size_of(header)};
    return header != NULL;
}

struct path archive_member_path(const char *archive, const struct archive_member *member)
{
    return *member->name.s == '/'
               ? member->name
               : path_of("%s/%s", path_dir(path_real(archive).s).s, member->name.s);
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
