#include "report/escape.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd };

/* Decodes one character and steps past it. */
static uint32_t next_character(const char **text)
{
    const unsigned char *at = (const unsigned char *)(*text)++;
    if (*at < 0x80)
        return *at;
    const unsigned more = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 3 : *at >= 0xe0 ? 2 : *at >= 0xc0;
    static const uint32_t least[] = {UINT32_MAX, 0x80, 0x800, 0x10000};
    uint32_t code = *at & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (at[i] & 0x3fU);
    }
    if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return REPLACEMENT;
    *text += more;
    return code;
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

/* Whether no form changes this byte. */
static bool is_always_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '&' && byte != '\'' &&
           byte != '<' && byte != '>' && byte != '\\';
}

/* `special` writes the characters that it must change, and says so. */
static void write_text(FILE *out, const char *text, bool (*special)(FILE *, uint32_t))
{
    while (*text) {
        const char *start = text;
        while (is_always_plain(*text))
            text++;
        if (text > start) {
            fwrite_unlocked(start, 1, (size_t)(text - start), out);
            continue;
        }
        const uint32_t code = next_character(&text);
        if (code == REPLACEMENT)
            fputs("\xef\xbf\xbd", out);
        else if (!special(out, code))
            while (start < text)
                putc_unlocked(*start++, out);
    }
}

static bool json_special(FILE *out, uint32_t code)
{
    if (code == '"' || code == '\\')
        fprintf(out, "\\%c", (int)code);
    else if (code == '<') /* common in C++ names, and much quicker than fprintf */
        fputs("\\u003c", out);
    else if (is_control(code) || code == 0x2028 || code == 0x2029)
        fprintf(out, "\\u%04x", code);
    else
        return false;
    return true;
}

void escape_json(FILE *out, const char *text)
{
    putc('"', out);
    write_text(out, text, json_special);
    putc('"', out);
}

static bool terminal_special(FILE *out, uint32_t code)
{
    if (is_control(code))
        fprintf(out, "\\x%02x", code);
    return is_control(code);
}

void escape_terminal(FILE *out, const char *text)
{
    write_text(out, text, terminal_special);
}

static bool html_special(FILE *out, uint32_t code)
{
    if (code >= 0x80 || !strchr("<>&\"'", (int)code))
        return terminal_special(out, code);
    fprintf(out, "&#%u;", code);
    return true;
}

void escape_html(FILE *out, const char *text)
{
    write_text(out, text, html_special);
}

static bool csv_special(FILE *out, uint32_t code)
{
    if (code != '"')
        return terminal_special(out, code);
    fputs("\"\"", out);
    return true;
}

void escape_csv(FILE *out, const char *text)
{
    fputs(*text && strchr("=+-@", *text) ? "\"'" : "\"", out);
    write_text(out, text, csv_special);
    putc('"', out);
}

void escape_shell(struct buf *out, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (*text && !text[strspn(text, plain)]) {
        buf_add_str(out, text);
        return;
    }
    buf_add_u8(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buf_add_str(out, "'\\''");
        else
            buf_add(out, text, 1);
    }
    buf_add_u8(out, '\'');
}

void escape_command(struct buf *out, char *const *argv)
{
    for (size_t i = 0; argv && argv[i]; i++) {
        if (i)
            buf_add_u8(out, ' ');
        escape_shell(out, argv[i]);
    }
}
