#include "config/blanks.h"

#include <ctype.h>
#include <string.h>

/* The bytes of the first character if `set` holds it, else 0. */
static size_t len_if_among(const char *text, const char *set)
{
    const unsigned char lead = (unsigned char)*text;
    const size_t len = lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : lead < 0x80;
    return strnlen(text, len) == len && memmem(set, strlen(set), text, len) ? len : 0;
}

size_t blank_len(const char *text)
{
    return len_if_among(text, " \t\v\f\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
                              "\u2008\u2009\u200a\u200b\u2028\u2029\u202f\u205f\u2060\u3000\ufeff");
}

char *blanks_trim(char *text)
{
    while (blank_len(text))
        text += blank_len(text);
    char *end = text;
    for (char *at = text; *at;) {
        const size_t blank = blank_len(at);
        at += blank ? blank : 1;
        end = blank ? end : at;
    }
    *end = '\0';
    return text;
}

static size_t separator_len(const char *text)
{
    const size_t blank = blank_len(text);
    return blank ? blank : len_if_among(text, ",;\"'\u2018\u2019\u201c\u201d\u3001\uff0c");
}

/* Braces, a lone bracket and a byte of another encoding would silently match nothing. */
static bool is_sound_item(const char *item, size_t len)
{
    int open = 0;
    for (size_t i = 0; i < len; i++) {
        const bool continues = ((unsigned char)item[i] & 0xc0) == 0x80;
        if (strchr("{}", item[i]) || (continues && (!i || isascii(item[i - 1]))))
            return false;
        open += (item[i] == '[') - (item[i] == ']');
    }
    return !open;
}

bool list_append(struct buf *out, const char *list)
{
    while (*list) {
        size_t len = 0;
        while (list[len] && !separator_len(list + len))
            len++;
        if (!is_sound_item(list, len))
            return false;
        if (len && out->len)
            buf_add_u8(out, ' ');
        buf_add(out, list, len);
        list += len + separator_len(list + len);
    }
    return true;
}
