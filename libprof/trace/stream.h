/* A window that slides over a file, a gzip file or memory, so that no input is held whole. */
#ifndef TRACE_STREAM_H
#define TRACE_STREAM_H

#include <zlib.h>

#include "base/buf.h"

enum {
    STREAM_PADDING = 64,        /* zero bytes after `end`, so that scanners may read ahead */
    STREAM_MAX_ITEM = 16 << 20, /* of one string or line */
};
#define STREAM_MAX_BYTES (UINT64_C(16) << 30)

/* Failure is sticky, and looks like the end of the input. */
struct stream {
    char *at, *end; /* the unread bytes of the window */
    char *window;
    size_t capacity;
    uint64_t total; /* bytes brought in so far */
    gzFile file;
    struct cursor memory;
    bool ended, failed;
    bool recognised; /* known to be a trace, so that a fault in it is damage */
    prof_error error;
};

/* Call stream_close even after these fail. */
bool stream_open(struct stream *stream, const char *path);
bool stream_over(struct stream *stream, const void *data, size_t len);
void stream_close(struct stream *stream);

static inline size_t stream_left(const struct stream *stream)
{
    return (size_t)(stream->end - stream->at);
}

/* Brings in more bytes; false if there are none. The unread ones stay, but may move. */
bool stream_more(struct stream *stream);
/* Whether `len` unread bytes can be had. */
bool stream_need(struct stream *stream, size_t len);
/* The next line without its ending or colour codes, valid until the next call; NULL at the end. */
char *stream_line(struct stream *stream);
/* Records damage at the current byte. Only the first failure counts. Returns false. */
bool stream_fail(struct stream *stream, const char *format, ...) PRINTF_LIKE(2, 3);
bool stream_fail_memory(struct stream *stream);

#endif
