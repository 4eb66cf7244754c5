#include "trace/record/output.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"

struct filter {
    struct buf out, errors; /* what has not been passed on yet */
    struct ghc_timings *timings;
};

bool output_wants_colour(void)
{
    const char *terminal = getenv("TERM");
    return terminal && !str_eq(terminal, "dumb") && isatty(STDERR_FILENO);
}

static void pass_lines(const struct filter *filter, struct buf *pending, int fd)
{
    if (!pending->len)
        return;
    const char *line = pending->data, *unwritten = line, *const end = line + pending->len;
    for (const char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));) {
        if (output_take_ghc_line(filter->timings, line, (size_t)(newline + 1 - line))) {
            fs_write_all(fd, unwritten, (size_t)(line - unwritten));
            unwritten = newline + 1;
        }
        line = newline + 1;
    }
    fs_write_all(fd, unwritten, (size_t)(line - unwritten));
    pending->len = (size_t)(end - line);
    memmove(pending->data, line, pending->len + 1);
}

static void pass_on(void *context)
{
    struct filter *filter = context;
    pass_lines(filter, &filter->out, STDOUT_FILENO);
    pass_lines(filter, &filter->errors, STDERR_FILENO);
}

static bool outputs_are_one_file(void)
{
    struct stat out, errors;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           out.st_dev == errors.st_dev && out.st_ino == errors.st_ino;
}

bool output_run_ghc(struct traced_call *traced, struct ghc_timings *timings)
{
    struct filter filter = {.timings = timings};
    struct proc *proc = &traced->proc;
    proc->errors_to_out = outputs_are_one_file(); /* one pipe keeps their order */
    proc->out = &filter.out;
    proc->errors = proc->errors_to_out ? NULL : &filter.errors;
    proc->tick = pass_on;
    proc->context = &filter;
    const bool ok = traced_run(traced, 1);
    fs_write_all(STDOUT_FILENO, filter.out.data, filter.out.len);
    fs_write_all(STDERR_FILENO, filter.errors.data, filter.errors.len);
    buf_free(&filter.out);
    buf_free(&filter.errors);
    return ok;
}

enum { MAX_BANNER_LINES = 8 };

static const char *after_line(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline + 1 : end;
}

void output_strip_time_reports(const struct buf *errors, struct buf *out)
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
bool output_take_ghc_line(struct ghc_timings *timings, const char *line, size_t len)
{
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
