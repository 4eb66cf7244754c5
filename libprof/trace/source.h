/* A window that slides over a file, a gzip file or memory, so that no input is held whole. */
#ifndef TRACE_SOURCE_H
#define TRACE_SOURCE_H

#include <zlib.h>

#include "base/buf.h"

enum {
    SOURCE_PADDING = 64,        /* zero bytes after `end`, so that scanners may read ahead */
    SOURCE_MAX_ITEM = 16 << 20, /* of one string or line */
};
#define SOURCE_MAX_BYTES (UINT64_C(16) << 30)

/* Failure is sticky, and looks like the end of the input. */
struct source {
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

/* Call source_close even after these fail. */
bool source_open(struct source *source, const char *path);
bool source_over(struct source *source, const void *data, size_t len);
void source_close(struct source *source);

static inline size_t source_left(const struct source *source)
{
    return (size_t)(source->end - source->at);
}

/* Brings in more bytes; false if there are none. The unread ones stay, but may move. */
bool source_more(struct source *source);
/* Whether `len` unread bytes can be had. */
bool source_need(struct source *source, size_t len);
/* The next line without its ending or colour codes, valid until the next call; NULL at the end. */
char *source_line(struct source *source);
/* Records damage at the current byte. Only the first failure counts. Returns false. */
bool source_fail(struct source *source, const char *format, ...) PRINTF_LIKE(2, 3);
bool source_fail_memory(struct source *source);

#endif
