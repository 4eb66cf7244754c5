#include "trace/scan.h"

#include <math.h>

#include "base/strv.h"

enum { REPLACEMENT = 0xfffd };

bool scan_fail_expecting(struct stream *in, const char *what)
{
    return stream_left(in) ? stream_fail(in, "invalid JSON: expected %s", what)
                           : stream_fail(in, "the JSON is cut short");
}

char scan_peek_slowly(struct stream *in)
{
    do {
        while (*in->at == ' ' || *in->at == '\n' || *in->at == '\t' || *in->at == '\r')
            in->at++;
    } while (!stream_left(in) && stream_more(in));
    return *in->at;
}

/* The value of four hexadecimal digits, or -1. */
static int32_t hex4(const char *at)
{
    int32_t value = 0;
    for (int i = 0; i < 4; i++) {
        const int letter = at[i] | 0x20;
        if (!scan_is_digit(at[i]) && (letter < 'a' || letter > 'f'))
            return -1;
        value = value * 16 + (scan_is_digit(at[i]) ? at[i] - '0' : letter - 'a' + 10);
    }
    return value;
}

static char *put_utf8(char *out, int32_t code)
{
    static const int32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    for (int i = more - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (code >> 6 * i & 0x3f));
    return out;
}

/* Steps past the escape at `*at`, and gives its character, or -1. */
static int32_t take_escape(char **at)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, (*at)[1], sizeof letters - 1);
    if ((*at)[1] != 'u') {
        *at += 2;
        return letter ? meanings[letter - letters] : -1;
    }
    const int32_t code = hex4(*at + 2);
    *at += 6;
    const int32_t low = (*at)[0] == '\\' && (*at)[1] == 'u' ? hex4(*at + 2) : -1;
    if (code >> 10 == 0x36 && low >> 10 == 0x37) {
        *at += 6;
        return 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    return code == 0 || code >> 11 == 0x1b ? REPLACEMENT : code;
}

/* Brings the whole string at `in->at` into the window; gives its closing quote, or NULL. */
static char *find_closing_quote(struct stream *in)
{
    for (size_t len = 1;;) {
        len = (size_t)(scan_plain_run(in->at + len) - in->at);
        if (in->at[len] == '"')
            return in->at + len;
        if (in->at[len] == '\\' && len + 1 < stream_left(in)) {
            len += 2;
        } else if (in->at[len] != '\\' && len < stream_left(in)) {
            stream_fail(in, "invalid JSON: a control character in a string");
            return NULL;
        } else if (!stream_more(in)) {
            stream_fail(in, "the JSON is cut short");
            return NULL;
        }
    }
}

struct scan_text scan_string_slowly(struct stream *in)
{
    const struct scan_text none = {"", 0};
    if (scan_peek(in) != '"') {
        scan_fail_expecting(in, "a string");
        return none;
    }
    char *const quote = find_closing_quote(in);
    if (!quote)
        return none;
    /* No character is longer than its escape, so the text is rewritten in place. */
    char *const start = in->at + 1, *out = scan_plain_run(start);
    for (char *at = out; at < quote;) {
        if (*at != '\\') {
            *out++ = *at++;
            continue;
        }
        const int32_t code = take_escape(&at);
        if (code < 0) {
            stream_fail(in, "invalid JSON: a bad escape in a string");
            return none;
        }
        out = put_utf8(out, code);
    }
    in->at = quote + 1;
    return (struct scan_text){start, (size_t)(out - start)};
}

/* Digits past the 19th only count towards the exponent. False if there is no digit. */
static bool take_digits(char **at, struct scan_number *number, bool is_fraction)
{
    const char *start = *at;
    for (; scan_is_digit(**at); ++*at) {
        const bool fits = number->digits < UINT64_C(1000000000000000000);
        if (fits)
            number->digits = number->digits * 10 + (uint64_t)(**at - '0');
        number->exponent += is_fraction ? -fits : !fits;
    }
    return *at > start;
}

struct scan_number scan_number(struct stream *in)
{
    int64_t plain;
    if (scan_take_plain_number(in, &plain))
        return (struct scan_number){.digits = (uint64_t)plain};
    struct scan_number number = {.negative = scan_peek(in) == '-'};
    stream_need(in, SCAN_MAX_NUMBER + 1);
    if (in->failed)
        return number;
    char *at = in->at + number.negative;
    bool valid = take_digits(&at, &number, false);
    if (*at == '.') {
        at++;
        valid &= take_digits(&at, &number, true);
    }
    if (*at == 'e' || *at == 'E') {
        const int sign = *++at == '-' ? -1 : 1;
        at += *at == '-' || *at == '+';
        struct scan_number power = {0};
        valid &= take_digits(&at, &power, false);
        number.exponent += sign * (power.digits < 9999 ? (int)power.digits : 9999);
    }
    const bool is_long = at - in->at > SCAN_MAX_NUMBER;
    in->at = at;
    if (is_long)
        stream_fail(in, "a number is over the limit of %d characters", SCAN_MAX_NUMBER);
    else if (!valid)
        scan_fail_expecting(in, "a number");
    return number;
}

int64_t scan_number_scaled(struct scan_number number, int scale)
{
    uint64_t size = number.digits;
    for (scale += number.exponent; size && scale < 0; scale++)
        size = (size + (scale == -1 ? 5 : 0)) / 10;
    for (; size && size < INT64_MAX && scale > 0; scale--)
        size = size > INT64_MAX / 10 ? INT64_MAX : size * 10;
    const int64_t bounded = size < INT64_MAX ? (int64_t)size : INT64_MAX;
    return number.negative ? -bounded : bounded;
}

double scan_number_value(struct scan_number number)
{
    double size = (double)number.digits;
    if (number.exponent)
        size = number.exponent < 0 ? size / pow(10, -number.exponent)
                                   : size * pow(10, number.exponent);
    return number.negative ? -size : size;
}

static void skip_word(struct stream *in)
{
    static const char *const words[] = {"true", "false", "null"};
    stream_need(in, sizeof "false");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncmp(in->at, words[i], strlen(words[i])) == 0) {
            in->at += strlen(words[i]);
            return;
        }
    }
    scan_fail_expecting(in, "a value");
}

static void skip_value(struct stream *in, unsigned depth)
{
    const char first = scan_peek(in);
    if (depth > SCAN_MAX_DEPTH) {
        stream_fail(in, "the JSON nests deeper than the limit of %d", SCAN_MAX_DEPTH);
    } else if (first == '{') {
        scan_each_member (in) {
            scan_string(in);
            scan_colon(in);
            skip_value(in, depth + 1);
        }
    } else if (first == '[') {
        scan_each_element (in)
            skip_value(in, depth + 1);
    } else if (first == '"') {
        scan_string(in);
    } else if (scan_at_number(in)) {
        scan_number(in);
    } else {
        skip_word(in);
    }
}

void scan_skip(struct stream *in)
{
    skip_value(in, 0);
}

int scan_key(struct stream *in, const char *keys)
{
    const struct scan_text key = scan_string(in);
    char word[32] = "";
    if (key.len < sizeof word)
        memcpy(word, key.at, key.len);
    return scan_colon(in) ? str_index(word, keys) : -1;
}

int scan_key_or_skip(struct stream *in, const char *keys)
{
    const int index = scan_key(in, keys);
    if (index < 0)
        scan_skip(in);
    return index;
}
