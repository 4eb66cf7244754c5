#include "trace/source.h"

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
static bool stop(struct source *source)
{
    source->failed = source->ended = true;
    source->at = source->end;
    return false;
}

bool source_fail(struct source *source, const char *format, ...)
{
    if (source->failed)
        return stop(source);
    char cause[256];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    fail_invalid(&source->error, "%s (at byte %" PRIu64 ")", cause,
                 source->total - source_left(source));
    return stop(source);
}

bool source_fail_memory(struct source *source)
{
    fail_memory(&source->error);
    return stop(source);
}

bool source_over(struct source *source, const void *data, size_t len)
{
    *source = (struct source){.memory = cursor_over(data, len), .capacity = WINDOW_BYTES};
    source->at = source->end = source->window = malloc(WINDOW_BYTES + SOURCE_PADDING);
    if (!source->window)
        return source_fail_memory(source);
    memset(source->window, 0, SOURCE_PADDING);
    return true;
}

bool source_open(struct source *source, const char *path)
{
    if (!source_over(source, "", 0))
        return false;
    source->file = gzopen(path, "rbe");
    return source->file || fail(&source->error, "%s", strerror(errno)) || stop(source);
}

void source_close(struct source *source)
{
    if (source->file)
        gzclose_r(source->file);
    free(source->window);
}

static size_t read_piece(struct source *source, size_t room)
{
    if (!source->file) {
        const size_t wanted = MEMORY_PIECE + source_left(source),
                     left = cursor_left(&source->memory);
        size_t len = wanted < room ? wanted : room;
        len = len < left ? len : left;
        if (len)
            memcpy(source->end, cursor_take(&source->memory, len), len);
        return len;
    }
    const int got = gzread(source->file, source->end, (unsigned)room);
    if (got > 0)
        return (size_t)got;
    int status;
    gzerror(source->file, &status);
    if (status == Z_ERRNO) {
        fail(&source->error, "%s", strerror(errno));
        stop(source);
    } else if (status != Z_OK) {
        source_fail(source, "the gzip data is %s", status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    return 0;
}

/* Moves the unread bytes to the front, of a larger window if they fill half of this one. */
static bool make_room(struct source *source)
{
    const size_t left = source_left(source);
    if (left > SOURCE_MAX_ITEM)
        return source_fail(source, "a string or line is over the limit of %d MiB",
                           SOURCE_MAX_ITEM >> 20);
    memmove(source->window, source->at, left);
    char *window = source->window;
    if (left > source->capacity / 2)
        window = realloc(window, (source->capacity *= 2) + SOURCE_PADDING);
    if (window)
        source->window = window;
    source->at = source->window;
    source->end = source->at + left;
    return window || source_fail_memory(source);
}

bool source_more(struct source *source)
{
    if (source->ended)
        return false;
    const size_t got =
        make_room(source) ? read_piece(source, source->capacity - source_left(source)) : 0;
    source->end += got;
    source->total += got;
    source->ended = !got;
    memset(source->end, 0, SOURCE_PADDING);
    if (source->total > SOURCE_MAX_BYTES)
        source_fail(source, "larger than the limit of %" PRIu64 " GiB", SOURCE_MAX_BYTES >> 30);
    return !source->ended;
}

bool source_need(struct source *source, size_t len)
{
    while (source_left(source) < len)
        if (!source_more(source))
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

char *source_line(struct source *source)
{
    size_t len = 0;
    do
        len += strcspn(source->at + len, "\r\n");
    while (len == source_left(source) && source_more(source));
    if (!source_left(source))
        return NULL;
    char *line = source->at;
    const bool is_last = len == source_left(source);
    if (!is_last && !line[len]) {
        source_fail(source, "a NUL byte in the text");
        return NULL;
    }
    line[len] = '\0';
    source->at += len + !is_last;
    strip_colours(line);
    return line;
}
