#include "record/log.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/proc.h"
#include "base/rows.h"

enum { LOG_VERSION = 1 };
/* File times come from a coarser clock than ours, which may lag by a tick. */
enum { CLOCK_SLACK_US = 20000 };

static const char *const outcome_names[] = {"plain",   "instrumented", "optimized", "untouched",
                                            "retried", "failed",       "probe"};

const char *outcome_name(enum outcome outcome)
{
    return outcome_names[outcome];
}

uint64_t file_digest(const char *path)
{
    struct mapping file;
    const uint64_t digest = fs_map(path, &file, NULL) ? hash_bytes(file.data, file.len) : 0;
    fs_unmap(&file);
    return digest;
}

static bool add_written(written_files *files, const char *path, uint64_t digest)
{
    char *copy = strdup(path);
    if (copy && vec_add(files, (struct written_file){copy, digest}))
        return true;
    free(copy);
    return false;
}

bool written_files_add(written_files *files, const char *path)
{
    const uint64_t digest = file_digest(path);
    return digest && add_written(files, path, digest);
}

void written_files_free(written_files *files)
{
    vec_each (file, files)
        free(file->path);
    vec_free(files);
}

static bool append(const char *path, struct buf *rows, prof_error *err)
{
    const bool ok = fs_append(path, rows, err);
    buf_free(rows);
    return ok;
}

bool log_begin_period(const char *path, prof_error *err)
{
    struct buf rows = {0};
    if (fs_exists(path))
        row_end(&rows); /* a killed build may have left half a line */
    else
        row_put_u64(&rows, "profctl-log", LOG_VERSION);
    row_put_u64(&rows, "began", clock_now_us());
    return append(path, &rows, err);
}

bool log_end_period(const char *path, prof_error *err)
{
    struct buf rows = {0};
    row_put_u64(&rows, "ended", clock_now_us());
    return append(path, &rows, err);
}

static void put_list(struct buf *rows, const char *kind, const struct strv *list)
{
    rows->failed |= list->failed;
    if (!list->len)
        return;
    row_begin(rows, kind);
    row_strs(rows, list->at);
    row_end(rows);
}

static void put_files(struct buf *rows, const char *kind, const written_files *files)
{
    vec_each (file, files) {
        row_begin(rows, kind);
        row_str(rows, file->path);
        row_hex(rows, file->digest);
        row_end(rows);
    }
}

bool log_append_made(const char *path, const written_files *files, prof_error *err)
{
    struct buf rows = {0};
    put_files(&rows, "made", files);
    return !files->len || append(path, &rows, err);
}

bool log_append(const char *path, const struct logged_call *call, prof_error *err)
{
    struct buf rows = {0};
    row_end(&rows); /* a full disk may have left half a line */
    row_begin(&rows, "call");
    row_str(&rows, outcome_name(call->outcome));
    row_str(&rows, call->dir ? call->dir : "");
    row_str(&rows, call->reason ? call->reason : "");
    row_str(&rows, call->target ? call->target : "");
    row_hex(&rows, call->unit);
    row_end(&rows);
    if (call->compiler)
        row_put_str(&rows, "compiler", call->compiler);
    put_list(&rows, "environment", &call->environment);
    put_list(&rows, "argv", &call->argv);
    put_list(&rows, "expanded", &call->expanded);
    put_list(&rows, "added", &call->added);
    put_list(&rows, "objects", &call->objects);
    put_list(&rows, "inputs", &call->inputs);
    put_list(&rows, "early", &call->early);
    put_list(&rows, "inlines", &call->inlines);
    vec_each (source, &call->sources) {
        row_begin(&rows, "source");
        row_str(&rows, source->path);
        row_hex(&rows, source->key);
        row_hex(&rows, source->text);
        row_hex(&rows, source->context);
        row_hex(&rows, source->digest);
        row_hex(&rows, source->input);
        row_end(&rows);
    }
    if (call->binary) {
        row_begin(&rows, "binary");
        row_str(&rows, call->binary);
        row_hex(&rows, call->binary_id);
        row_str(&rows, call->shared ? "library" : call->service ? "service" : "executable");
        row_end(&rows);
    }
    if (call->no_twin)
        row_put_str(&rows, "no-twin", call->no_twin);
    if (call->effort != EFFORT_NONE)
        row_put_str(&rows, "effort", effort_name(call->effort));
    if (call->held_back)
        row_put_str(&rows, "held-back", call->held_back);
    put_files(&rows, "wrote", &call->wrote);
    return append(path, &rows, err);
}

static bool read_call(const struct strv *row, struct build_log *log)
{
    struct logged_call *call = vec_push(&log->calls);
    if (!call)
        return false;
    for (unsigned outcome = 0; outcome < COUNT_OF(outcome_names); outcome++)
        if (str_eq(row_field(row, 1), outcome_names[outcome]))
            call->outcome = outcome;
    call->dir = strdup(row_field(row, 2));
    call->reason = strdup(row_field(row, 3));
    call->target = strdup(row_field(row, 4));
    call->unit = row_field_hex(row, 5);
    return call->dir && call->reason && call->target;
}

static struct strv *list_for(const struct strv *row, struct logged_call *call)
{
    return row_is(row, "argv")          ? &call->argv
           : row_is(row, "expanded")    ? &call->expanded
           : row_is(row, "environment") ? &call->environment
           : row_is(row, "added")       ? &call->added
           : row_is(row, "objects")     ? &call->objects
           : row_is(row, "inputs")      ? &call->inputs
                                        : NULL;
}

static bool read_detail(const struct strv *row, struct logged_call *call)
{
    if (row_is(row, "source")) {
        struct logged_source *source = vec_push(&call->sources);
        if (source)
            *source = (struct logged_source){strdup(row_field(row, 1)), row_field_hex(row, 2),
                                             row_field_hex(row, 3),     row_field_hex(row, 4),
                                             row_field_hex(row, 5),     row_field_hex(row, 6)};
        return source && source->path;
    }
    if (row_is(row, "compiler") && !call->compiler) {
        call->compiler = strdup(row_field(row, 1));
        return call->compiler != NULL;
    }
    if (row_is(row, "binary") && !call->binary) {
        call->binary_id = row_field_hex(row, 2);
        call->shared = str_eq(row_field(row, 3), "library");
        call->service = str_eq(row_field(row, 3), "service");
        call->binary = strdup(row_field(row, 1));
        return call->binary != NULL;
    }
    if (row_is(row, "no-twin") && !call->no_twin) {
        call->no_twin = strdup(row_field(row, 1));
        return call->no_twin != NULL;
    }
    if (row_is(row, "held-back") && !call->held_back) {
        call->held_back = strdup(row_field(row, 1));
        return call->held_back != NULL;
    }
    if (row_is(row, "effort"))
        call->effort = effort_named(row_field(row, 1));
    if (row_is(row, "wrote"))
        return add_written(&call->wrote, row_field(row, 1), row_field_hex(row, 2));
    struct strv *list = list_for(row, call);
    if (list)
        strv_extend(list, row->at + 1);
    return !list || !list->failed;
}

static bool read_row(const struct strv *row, struct build_log *log)
{
    if (row_is(row, "call"))
        return read_call(row, log);
    if (row_is(row, "made"))
        return add_written(&log->made, row_field(row, 1), row_field_hex(row, 2));
    if (row_is(row, "began"))
        return vec_add(&log->periods, (struct build_period){row_field_u64(row, 1), UINT64_MAX});
    if (row_is(row, "ended") && log->periods.len)
        log->periods.at[log->periods.len - 1].ended = row_field_u64(row, 1);
    return !log->calls.len || read_detail(row, &log->calls.at[log->calls.len - 1]);
}

bool log_read(const char *path, struct build_log *log, prof_error *err)
{
    struct mapping file;
    if (!fs_exists(path))
        return true;
    if (!fs_map(path, &file, err))
        return false;
    struct cursor in = cursor_over(file.data, file.len);
    struct strv row = {0};
    bool ok = !row_next(&in, &row) ||
              (row_is(&row, "profctl-log") && row_field_u64(&row, 1) == LOG_VERSION) ||
              fail_invalid(err, "%s: not a build log in a known format", path);
    while (ok && row_next(&in, &row))
        ok = read_row(&row, log) || fail_memory(err);
    strv_free(&row);
    fs_unmap(&file);
    return ok && (!in.failed || fail_memory(err));
}

bool log_covers(const struct build_log *log, uint64_t time_us)
{
    vec_each (period, &log->periods)
        if (time_us + CLOCK_SLACK_US >= period->began && time_us <= period->ended)
            return true;
    return false;
}

void log_read_names(const char *path, const char *kind, struct strv *names)
{
    const struct path start = path_of("\n%s\t", kind);
    struct mapping file;
    struct strv row = {0};
    fs_map(path, &file, NULL);
    struct cursor in = cursor_over(file.data, file.len);
    for (const uint8_t *found;
         cursor_left(&in) && (found = memmem(in.at, cursor_left(&in), start.s, strlen(start.s)));) {
        in.at = found + 1;
        struct cursor line = in;
        if (row_next(&line, &row))
            strv_extend(names, row.at + 1);
    }
    strv_sort_unique(names);
    strv_free(&row);
    fs_unmap(&file);
}

const struct strv *logged_words(const struct logged_call *call)
{
    return call->expanded.len ? &call->expanded : &call->argv;
}

bool logged_call_is_undo(const struct logged_call *call)
{
    return call->sources.len && call->sources.at->digest && call->outcome != OUTCOME_INSTRUMENTED &&
           call->outcome != OUTCOME_OPTIMIZED;
}

void logged_call_clear(struct logged_call *call)
{
    vec_each (source, &call->sources)
        free(source->path);
    vec_free(&call->sources);
    strv_free(&call->argv);
    strv_free(&call->expanded);
    strv_free(&call->added);
    strv_free(&call->objects);
    strv_free(&call->inputs);
    strv_free(&call->early);
    strv_free(&call->inlines);
    written_files_free(&call->wrote);
    strv_free(&call->environment);
    free(call->compiler);
    free(call->dir);
    free(call->reason);
    free(call->target);
    free(call->binary);
    free(call->no_twin);
    free(call->held_back);
}

void log_clear(struct build_log *log)
{
    vec_each (call, &log->calls)
        logged_call_clear(call);
    vec_free(&log->calls);
    vec_free(&log->periods);
    written_files_free(&log->made);
}
