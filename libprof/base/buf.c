#include "base/buf.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *buf_reserve(struct buf *buf, size_t more)
{
    if (buf->failed || more > SIZE_MAX / 4 - buf->len) {
        buf->failed = true;
        return NULL;
    }
    if (buf->len + more >= buf->cap) {
        const size_t wanted = buf->len + buf->len / 2 + more + 64;
        char *grown = realloc(buf->data, wanted);
        if (!grown) {
            buf->failed = true;
            return NULL;
        }
        buf->data = grown;
        buf->cap = wanted;
        grown[buf->len] = '\0';
    }
    return buf->data + buf->len;
}

void buf_advance(struct buf *buf, size_t filled)
{
    buf->len += filled;
    buf->data[buf->len] = '\0';
}

void buf_add(struct buf *buf, const void *data, size_t len)
{
    char *room = buf_reserve(buf, len);
    if (room && len) {
        memcpy(room, data, len);
        buf_advance(buf, len);
    }
}

void buf_add_str(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_u8(struct buf *buf, uint8_t value)
{
    buf_add(buf, &value, 1);
}

void buf_add_u32(struct buf *buf, uint32_t value)
{
    value = htole32(value);
    buf_add(buf, &value, sizeof value);
}

void buf_add_u64(struct buf *buf, uint64_t value)
{
    value = htole64(value);
    buf_add(buf, &value, sizeof value);
}

void buf_add_varint(struct buf *buf, uint64_t value)
{
    uint8_t bytes[10];
    size_t len = 0;
    for (; value > 0x7f; value >>= 7)
        bytes[len++] = (uint8_t)(value | 0x80);
    bytes[len++] = (uint8_t)value;
    buf_add(buf, bytes, len);
}

void buf_add_cstr(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text) + 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int len = vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *room = buf_reserve(buf, len < 0 ? SIZE_MAX : (size_t)len);
    if (!room)
        return;
    va_start(args, format);
    vsnprintf(room, (size_t)len + 1, format, args);
    va_end(args);
    buf_advance(buf, (size_t)len);
}

void buf_clear(struct buf *buf)
{
    buf->len = 0;
    if (buf->data)
        buf->data[0] = '\0';
}

const char *buf_str(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

struct cursor cursor_over(const void *data, size_t len)
{
    const uint8_t *start = data ? data : (const void *)"";
    return (struct cursor){start, start + (data ? len : 0), false};
}

static void cursor_fail(struct cursor *in)
{
    in->failed = true;
    in->at = in->end;
}

const uint8_t *cursor_take(struct cursor *in, size_t len)
{
    if (in->failed || len > cursor_left(in)) {
        cursor_fail(in);
        return NULL;
    }
    in->at += len;
    return in->at - len;
}

struct cursor cursor_split(struct cursor *in, size_t len)
{
    struct cursor part = cursor_over(cursor_take(in, len), len);
    part.failed = in->failed;
    return part;
}

uint8_t cursor_u8(struct cursor *in)
{
    const uint8_t *byte = cursor_take(in, 1);
    return byte ? *byte : 0;
}

uint32_t cursor_u32(struct cursor *in)
{
    uint32_t value = 0;
    const uint8_t *bytes = cursor_take(in, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

uint64_t cursor_u64(struct cursor *in)
{
    const uint64_t low = cursor_u32(in);
    return low | (uint64_t)cursor_u32(in) << 32;
}

uint64_t cursor_long_varint(struct cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        const uint8_t byte = *in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(in);
    return 0;
}

size_t cursor_count(struct cursor *in)
{
    const uint64_t count = cursor_varint(in);
    if (count <= cursor_left(in))
        return (size_t)count;
    cursor_fail(in);
    return 0;
}

const char *cursor_cstr(struct cursor *in)
{
    const uint8_t *start = in->at, *nul = memchr(start, 0, cursor_left(in));
    if (!nul) {
        cursor_fail(in);
        return "";
    }
    in->at = nul + 1;
    return (const char *)start;
}
