#include "trace/record/sift.h"

#include <string.h>

#include "base/strv.h"

enum { MAX_BANNER_LINES = 8 };

static const char *after_line(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline + 1 : end;
}

void sift_time_reports(const struct buf *errors, struct buf *out)
{
    static const char first[] = "\nTime variable ", last[] = "\n TOTAL ";
    const char *at = buf_str(errors), *const end = at + errors->len;
    for (;;) {
        const char *start = memmem(at, (size_t)(end - at), first, strlen(first));
        const char *total = start ? memmem(start, (size_t)(end - start), last, strlen(last)) : NULL;
        buf_add(out, at, (size_t)((total ? start : end) - at));
        if (!total)
            return;
        at = after_line(total + 1, end);
        while (str_starts(at, "Extra diagnostic checks enabled") ||
               str_starts(at, "Configure with --enable-checking"))
            at = after_line(at, end);
    }
}

/* -ddump-timings prints "*** Phase [Module]:" as a phase starts, and its figures as it ends. */
bool sift_ghc_line(void *context, const char *line, size_t len)
{
    struct ghc_timings *timings = context;
    const char *figures = memmem(line, len, ": alloc=", strlen(": alloc="));
    if (figures && *line != ' ' &&
        memmem(figures, len - (size_t)(figures - line), " time=", strlen(" time="))) {
        buf_add(&timings->lines, line, len);
        return true;
    }
    const bool ends_banner = len >= 2 && line[len - 2] == ':';
    if (timings->banner_lines && *line == ' ') {
        timings->banner_lines = ends_banner ? 0 : timings->banner_lines - 1;
        return true;
    }
    if (!str_starts(line, "*** "))
        return false;
    /* A phase with settings in braces takes several lines. */
    const bool goes_on = !ends_banner && memchr(line, '{', len) && !memchr(line, '}', len);
    timings->banner_lines = goes_on ? MAX_BANNER_LINES : 0;
    return ends_banner || goes_on;
}
