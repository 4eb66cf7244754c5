/*
 * A streaming JSON scanner. The caller pulls the values that it wants and skips the rest; all of
 * them are checked. The common cases are inline, and strings are searched with vector instructions.
 */
#ifndef TRACE_SCAN_H
#define TRACE_SCAN_H

#include <endian.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "trace/stream.h"

enum { SCAN_MAX_DEPTH = 256, SCAN_MAX_NUMBER = 400 };

/* Unescaped, with no NUL after it. It lies in the window, so the next scan_* call spoils it. */
struct scan_text {
    const char *at;
    size_t len;
};
#define scan_text_is(text, literal)                                                                \
    ((text).len == sizeof(literal) - 1 && memcmp((text).at, literal, sizeof(literal) - 1) == 0)

/* digits * 10^exponent, so that times keep every nanosecond. */
struct scan_number {
    uint64_t digits;
    int exponent;
    bool negative;
};

char scan_peek_slowly(struct stream *in);
struct scan_text scan_string_slowly(struct stream *in);
bool scan_fail_expecting(struct stream *in, const char *what);

/* The next byte that is not white space, which stays unread; 0 at the end. */
static inline char scan_peek(struct stream *in)
{
    if ((unsigned char)*in->at > ' ')
        return *in->at;
    return scan_peek_slowly(in);
}

static inline bool scan_take(struct stream *in, char wanted)
{
    if (*in->at != wanted && scan_peek(in) != wanted)
        return false;
    in->at++;
    return true;
}

static inline bool scan_colon(struct stream *in)
{
    return scan_take(in, ':') || scan_fail_expecting(in, "':'");
}

/* After an item of an object or array: whether another follows. If not, takes the bracket. */
static inline bool scan_next(struct stream *in, char bracket)
{
    if (scan_take(in, ','))
        return true;
    if (!scan_take(in, bracket))
        scan_fail_expecting(in, bracket == '}' ? "',' or '}'" : "',' or ']'");
    return false;
}

void scan_skip(struct stream *in);

/* Whether an object or array with items starts here. Any other value is skipped. */
static inline bool scan_first(struct stream *in, char open, char close)
{
    if (scan_take(in, open))
        return !scan_take(in, close);
    scan_skip(in);
    return false;
}

/* The body of these loops must take one item: a value, or a key, a colon and a value. */
#define scan_each_member(in)                                                                       \
    for (bool more = scan_first(in, '{', '}'); more; more = scan_next(in, '}'))
#define scan_each_element(in)                                                                      \
    for (bool more = scan_first(in, '[', ']'); more; more = scan_next(in, ']'))

/* A bit for each quote, backslash or control character among 16 bytes. */
static inline uint64_t scan_find_stops(const char *at)
{
    typedef unsigned char bytes __attribute__((vector_size(16)));
    bytes chunk;
    memcpy(&chunk, at, sizeof chunk);
    const bytes stops = (bytes)((chunk == '"') | (chunk == '\\') | (chunk < ' '));
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)stops);
#else
    /* The multiplication gathers the top bit of each byte in the top byte. */
    const uint64_t top_bits = 0x8080808080808080, gather = 0x0002040810204081;
    uint64_t halves[2];
    memcpy(halves, &stops, sizeof halves);
    return (le64toh(halves[0]) & top_bits) * gather >> 56 |
           (le64toh(halves[1]) & top_bits) * gather >> 56 << 8;
#endif
}

/* The first such byte from `at` on; the window's padding has one. */
static inline char *scan_plain_run(char *at)
{
    for (;; at += 48) {
        const uint64_t stops =
            scan_find_stops(at) | scan_find_stops(at + 16) << 16 | scan_find_stops(at + 32) << 32;
        if (stops)
            return at + __builtin_ctzll(stops);
    }
}

static inline struct scan_text scan_string(struct stream *in)
{
    char *const start = in->at + 1;
    char *const stop = *in->at == '"' ? scan_plain_run(start) : NULL;
    if (!stop || *stop != '"')
        return scan_string_slowly(in);
    in->at = stop + 1;
    return (struct scan_text){start, (size_t)(stop - start)};
}

static inline bool scan_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool scan_at_number(struct stream *in)
{
    const char first = scan_peek(in);
    return scan_is_digit(first) || first == '-';
}

/*
 * Takes a whole number of up to 8 digits that ends a member; false for anything else. The digits
 * are converted together, because a loop over them ends where the processor cannot predict.
 */
static inline bool scan_take_plain_number(struct stream *in, int64_t *value)
{
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, in->at, sizeof word);
    word = le64toh(word) ^ each_byte * '0';
    const uint64_t others = (word | (word + each_byte * 6)) & each_byte * 0xf0;
    const unsigned len = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    if (!len || (in->at[len] != ',' && in->at[len] != '}'))
        return false;
    in->at += len;
    word <<= 64 - 8 * len;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *value = (int64_t)((word * 10000 + (word >> 32)) & 0xffffffff);
    return true;
}

struct scan_number scan_number(struct stream *in);
/* The number times 10^scale, rounded; INT64_MAX or -INT64_MAX if it does not fit. */
int64_t scan_number_scaled(struct scan_number number, int scale);
double scan_number_value(struct scan_number number);

static inline bool scan_take_bytes(struct stream *in, const char *bytes, size_t len)
{
    if (memcmp(in->at, bytes, len) != 0)
        return false;
    in->at += len;
    return true;
}
/* A shortcut for a key and its colon, written in the usual way. False proves nothing. */
#define scan_take_key(in, key) scan_take_bytes(in, "\"" key "\":", sizeof(key) + 2)

/* Takes a key and its colon; gives its place among the space-separated `keys`, or -1. */
int scan_key(struct stream *in, const char *keys);
/* The same, and takes the value of a key that is none of them. */
int scan_key_or_skip(struct stream *in, const char *keys);

#endif
