#include "trace/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Small enough to stay in the processor's cache between the read and the scan. */
enum { WINDOW_BYTES = 64 << 10 };
/* Memory comes in small pieces, so that small inputs also cross the window's edge. */
enum { MEMORY_PIECE = 509 };

/* Leaves nothing to read. */
static bool stop(struct stream *stream)
{
    stream->failed = stream->ended = true;
    stream->at = stream->end;
    return false;
}

bool stream_fail(struct stream *stream, const char *format, ...)
{
    if (stream->failed)
        return stop(stream);
    char cause[256];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    fail_invalid(&stream->error, "%s (at byte %" PRIu64 ")", cause,
                 stream->total - stream_left(stream));
    return stop(stream);
}

bool stream_fail_memory(struct stream *stream)
{
    fail_memory(&stream->error);
    return stop(stream);
}

static bool fail_reading(struct stream *stream)
{
    fail(&stream->error, "%s", strerror(errno));
    return stop(stream);
}

bool stream_over(struct stream *stream, const void *data, size_t len)
{
    *stream = (struct stream){.memory = cursor_over(data, len), .capacity = WINDOW_BYTES};
    stream->at = stream->end = stream->window = malloc(WINDOW_BYTES + STREAM_PADDING);
    if (!stream->window)
        return stream_fail_memory(stream);
    memset(stream->window, 0, STREAM_PADDING);
    return true;
}

bool stream_open(struct stream *stream, const char *path)
{
    if (!stream_over(stream, "", 0))
        return false;
    stream->file = gzopen(path, "rbe");
    return stream->file || fail_reading(stream);
}

void stream_close(struct stream *stream)
{
    if (stream->file)
        gzclose_r(stream->file);
    free(stream->window);
}

static size_t read_piece(struct stream *stream, size_t room)
{
    if (!stream->file) {
        const size_t wanted = MEMORY_PIECE + stream_left(stream),
                     left = cursor_left(&stream->memory);
        size_t len = wanted < room ? wanted : room;
        len = len < left ? len : left;
        if (len)
            memcpy(stream->end, cursor_take(&stream->memory, len), len);
        return len;
    }
    const int got = gzread(stream->file, stream->end, (unsigned)room);
    if (got > 0)
        return (size_t)got;
    int status;
    gzerror(stream->file, &status);
    if (status == Z_ERRNO)
        fail_reading(stream);
    else if (status != Z_OK)
        stream_fail(stream, "the gzip data is %s", status == Z_BUF_ERROR ? "cut short" : "damaged");
    return 0;
}

/* Moves the unread bytes to the front, of a larger window if they fill half of this one. */
static bool make_room(struct stream *stream)
{
    const size_t left = stream_left(stream);
    if (left > STREAM_MAX_ITEM)
        return stream_fail(stream, "a string or line is over the limit of %d MiB",
                           STREAM_MAX_ITEM >> 20);
    memmove(stream->window, stream->at, left);
    char *window = stream->window;
    if (left > stream->capacity / 2)
        window = realloc(window, (stream->capacity *= 2) + STREAM_PADDING);
    if (window)
        stream->window = window;
    stream->at = stream->window;
    stream->end = stream->at + left;
    return window || stream_fail_memory(stream);
}

bool stream_more(struct stream *stream)
{
    if (stream->ended)
        return false;
    const size_t got =
        make_room(stream) ? read_piece(stream, stream->capacity - stream_left(stream)) : 0;
    stream->end += got;
    stream->total += got;
    stream->ended = !got;
    memset(stream->end, 0, STREAM_PADDING);
    if (stream->total > STREAM_MAX_BYTES)
        stream_fail(stream, "larger than the limit of %" PRIu64 " GiB", STREAM_MAX_BYTES >> 30);
    return !stream->ended;
}

bool stream_need(struct stream *stream, size_t len)
{
    while (stream_left(stream) < len)
        if (!stream_more(stream))
            return false;
    return true;
}

static void strip_colours(char *line)
{
    char *out = strchrnul(line, '\033');
    for (const char *at = out; *at;) {
        if (at[0] == '\033' && at[1] == '[') {
            at += 2 + strspn(at + 2, "0123456789;");
            at += *at != '\0';
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
}

char *stream_line(struct stream *stream)
{
    size_t len = 0;
    do
        len += strcspn(stream->at + len, "\r\n");
    while (len == stream_left(stream) && stream_more(stream));
    if (!stream_left(stream))
        return NULL;
    char *line = stream->at;
    const bool is_last = len == stream_left(stream);
    if (!is_last && !line[len]) {
        stream_fail(stream, "a NUL byte in the text");
        return NULL;
    }
    line[len] = '\0';
    stream->at += len + !is_last;
    strip_colours(line);
    return line;
}
