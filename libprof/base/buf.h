/* Writing and reading bytes. Failure is sticky, so a run of calls needs one check at its end. */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Zeroed is empty. A NUL always follows the data. Integers are little-endian. */
struct buf {
    char *data;
    size_t len, cap;
    bool failed;
};

/* Room for `more` bytes at the end, or NULL; buf_advance says how many were filled. */
char *buf_reserve(struct buf *buf, size_t more);
void buf_advance(struct buf *buf, size_t filled);
void buf_add(struct buf *buf, const void *data, size_t len);
void buf_add_str(struct buf *buf, const char *text);
void buf_add_u8(struct buf *buf, uint8_t value);
void buf_add_u32(struct buf *buf, uint32_t value);
void buf_add_u64(struct buf *buf, uint64_t value);
void buf_add_varint(struct buf *buf, uint64_t value);
/* The text and its NUL. */
void buf_add_cstr(struct buf *buf, const char *text);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_clear(struct buf *buf);
/* Never NULL. */
const char *buf_str(const struct buf *buf);
void buf_free(struct buf *buf);

/* Reading past the end sets `failed` and gives zeros, NULL or "". */
struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

struct cursor cursor_over(const void *data, size_t len);

static inline size_t cursor_left(const struct cursor *in)
{
    return (size_t)(in->end - in->at);
}

const uint8_t *cursor_take(struct cursor *in, size_t len);
/* A cursor over the next `len` bytes, which `in` skips. */
struct cursor cursor_split(struct cursor *in, size_t len);
uint8_t cursor_u8(struct cursor *in);
uint32_t cursor_u32(struct cursor *in);
uint64_t cursor_u64(struct cursor *in);
uint64_t cursor_long_varint(struct cursor *in);

/* Most numbers take one byte, and merging reads millions of them. */
static inline uint64_t cursor_varint(struct cursor *in)
{
    return in->at < in->end && *in->at < 0x80 ? *in->at++ : cursor_long_varint(in);
}

/* A varint that counts items still to be read; fails if that many bytes are not left. */
size_t cursor_count(struct cursor *in);
const char *cursor_cstr(struct cursor *in);

#endif
