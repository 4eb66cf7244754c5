#include "trace/record/output.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"

struct filter {
    struct buf out, errors; /* what has not been passed on yet */
    line_taker *take;
    void *context;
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
        if (filter->take(filter->context, line, (size_t)(newline + 1 - line))) {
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

bool output_run_filtered(struct recording *rec, const struct proc *proc, size_t flags_at,
                         line_taker *take, void *context, prof_error *err)
{
    struct filter filter = {.take = take, .context = context};
    struct proc filtered = *proc;
    filtered.errors_to_out = outputs_are_one_file(); /* one pipe keeps their order */
    filtered.out = &filter.out;
    filtered.errors = filtered.errors_to_out ? NULL : &filter.errors;
    filtered.tick = pass_on;
    filtered.context = &filter;
    const bool ok = recording_run(rec, &filtered, flags_at, err);
    fs_write_all(STDOUT_FILENO, filter.out.data, filter.out.len);
    fs_write_all(STDERR_FILENO, filter.errors.data, filter.errors.len);
    buf_free(&filter.out);
    buf_free(&filter.errors);
    return ok;
}
