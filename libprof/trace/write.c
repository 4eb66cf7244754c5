#include "trace/write.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/hash.h"
#include "base/strv.h"
#include "report/escape.h"

static ssize_t write_gzip(void *file, const char *data, size_t len)
{
    return (ssize_t)gzfwrite(data, 1, len, file);
}

static int close_gzip(void *file)
{
    return gzclose_w(file) == Z_OK ? 0 : EOF;
}

/* Closes `fd` on failure. Level 1, because a build waits for it. */
static FILE *open_stream(int fd, bool compress)
{
    gzFile file = gzdopen(fd, compress ? "w1" : "wT");
    if (!file) {
        close(fd);
        return NULL;
    }
    FILE *out =
        fopencookie(file, "w", (cookie_io_functions_t){.write = write_gzip, .close = close_gzip});
    if (!out)
        gzclose_w(file);
    return out;
}

bool trace_writer_open(struct trace_writer *writer, const char *path, int64_t epoch_us,
                       bool is_merged, prof_error *err)
{
    *writer = (struct trace_writer){.path = path_of("%s", path), .is_merged = is_merged};
    struct stat info;
    int fd;
    if (str_starts(path, "/dev/std") || (stat(path, &info) == 0 && !S_ISREG(info.st_mode))) {
        fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        writer->temp = path_of("%s.tmp-%016" PRIx64, path, hash_random());
        fd = open(writer->temp.s, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    }
    writer->out = fd < 0 ? NULL : open_stream(fd, str_ends(path, ".gz"));
    if (!writer->out) {
        fail_errno(err, path);
        unlink(writer->temp.s);
        return false;
    }
    fprintf(writer->out, "{\"profctlTrace\":%d,", TRACE_FORMAT_VERSION);
    if (is_merged)
        fputs("\"profctlMerged\":true,", writer->out);
    if (epoch_us)
        fprintf(writer->out, "\"beginningOfTime\":%" PRId64 ",", epoch_us);
    fputs("\"traceEvents\":[", writer->out);
    return true;
}

static void begin_event(struct trace_writer *writer, char phase, struct trace_thread thread)
{
    fprintf(writer->out, "%s\n{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64,
            writer->has_events ? "," : "", phase, thread.pid, thread.tid);
    writer->has_events = true;
}

void trace_writer_name_thread(struct trace_writer *writer, struct trace_thread thread,
                              const char *name)
{
    begin_event(writer, 'M', thread);
    fputs(",\"name\":\"thread_name\",\"args\":{\"name\":", writer->out);
    escape_json(writer->out, name);
    fputs("}}", writer->out);
}

/* In microseconds, without the rounding of a double. */
static void write_time(FILE *out, const char *before, int64_t ns)
{
    const int64_t size = ns < 0 ? -ns : ns;
    fprintf(out, "%s%s%" PRId64, before, ns < 0 ? "-" : "", size / NS_PER_US);
    if (size % NS_PER_US)
        fprintf(out, ".%03d", (int)(size % NS_PER_US));
}

static void write_key(FILE *out, const char *key, unsigned *count)
{
    fputs((*count)++ ? "," : ",\"args\":{", out);
    escape_json(out, key);
    putc(':', out);
}

static void write_args(FILE *out, const struct trace *trace, const struct trace_span *span)
{
    unsigned count = 0;
    if (span->detail) {
        write_key(out, "detail", &count);
        escape_json(out, trace_text(trace, span->detail));
    }
    if (span->alloc) {
        write_key(out, "alloc", &count);
        fprintf(out, "%" PRIu64, span->alloc);
    }
    if (span->end - span->start != span->duration) {
        write_key(out, "full_us", &count);
        write_time(out, "", span->duration);
    }
    for (uint32_t i = 0; i < span->arg_count; i++) {
        const struct trace_arg *arg = &trace->args.at[span->first_arg + i];
        write_key(out, trace_text(trace, arg->key), &count);
        if (arg->is_number)
            fprintf(out, "%.15g", arg->number);
        else
            escape_json(out, trace_text(trace, arg->text));
    }
    if (count)
        putc('}', out);
}

void trace_writer_add(struct trace_writer *writer, const struct trace *trace,
                      const struct trace_span *span, struct trace_thread thread, int64_t shift)
{
    /* speedscope nests a span of no length wrongly where it touches the edge of another. */
    const bool is_instant = writer->is_merged && span->end == span->start;
    begin_event(writer, is_instant ? 'i' : 'X', thread);
    write_time(writer->out, ",\"ts\":", span->start + shift);
    if (is_instant)
        fputs(",\"s\":\"t\"", writer->out);
    else
        write_time(writer->out, ",\"dur\":", span->end - span->start);
    fputs(",\"name\":", writer->out);
    escape_json(writer->out, trace_text(trace, span->name));
    write_args(writer->out, trace, span);
    putc('}', writer->out);
}

bool trace_writer_close(struct trace_writer *writer, bool keep, prof_error *err)
{
    fputs("\n]}\n", writer->out);
    bool ok = !ferror(writer->out);
    ok = fclose(writer->out) == 0 && ok;
    if (keep && (!ok || (*writer->temp.s && rename(writer->temp.s, writer->path.s) != 0)))
        keep = fail_errno(err, writer->path.s);
    if (!keep)
        unlink(writer->temp.s);
    return keep;
}

bool trace_write(const struct trace *trace, const char *path, prof_error *err)
{
    if (!trace_check(trace, err))
        return fail_in(err, path);
    struct trace_writer writer;
    if (!trace_writer_open(&writer, path, trace->epoch_us, trace->is_merged, err))
        return false;
    vec_each (span, &trace->spans)
        trace_writer_add(&writer, trace, span, trace->threads.at[span->thread], 0);
    return trace_writer_close(&writer, true, err);
}
