#include "trace/record/recording.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "trace/read.h"
#include "trace/write.h"

enum { DEFAULT_GRANULARITY_US = 500, MIN_FREE_BYTES = 64 << 20 };

bool trace_is_inside_call(void)
{
    return getenv(TRACE_PARENT_VARIABLE) != NULL;
}

bool recording_begin(struct recording *rec, const struct trace_build *build)
{
    *rec = (struct recording){.build = build, .parent = getenv(TRACE_PARENT_VARIABLE)};
    if (rec->parent && !*rec->parent)
        return false;
    strv_add(&rec->env, TRACE_PARENT_VARIABLE "=");
    return true;
}

/* LLVM's tools fail when they cannot finish writing a trace. */
static bool has_room(const char *dir)
{
    struct statvfs disk;
    struct rlimit size;
    return statvfs(dir, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize >= MIN_FREE_BYTES &&
           getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur >= MIN_FREE_BYTES;
}

bool recording_open_parts(struct recording *rec)
{
    const struct path parts = path_of("%s/call-%016" PRIx64, rec->build->dir, hash_random());
    if (*rec->parts.s)
        return true;
    if (rec->build->level < TRACE_DETAIL || !has_room(rec->build->dir) || mkdir(parts.s, 0700) != 0)
        return false;
    rec->parts = parts;
    strv_addf(&rec->env, TRACE_PARENT_VARIABLE "=%s", parts.s);
    return true;
}

void recording_allow_builds(struct recording *rec)
{
    strv_add(&rec->env, TRACE_PARENT_VARIABLE);
}

struct path recording_part(const struct recording *rec, const char *name)
{
    return path_of("%s/%s", rec->parts.s, name);
}

unsigned recording_granularity(const struct recording *rec)
{
    return rec->build->level >= TRACE_FINE ? 0 : DEFAULT_GRANULARITY_US;
}

bool recording_run(struct recording *rec, const struct proc *proc, size_t flags_at, prof_error *err)
{
    struct strv argv = {0}, env = {0};
    size_t word = 0;
    for (; word < flags_at && proc->argv[word]; word++)
        strv_add(&argv, proc->argv[word]);
    strv_extend(&argv, rec->flags.at);
    strv_extend(&argv, proc->argv + word);
    strv_extend(&env, proc->env);
    strv_extend(&env, rec->env.at);

    struct proc traced = *proc;
    if (!argv.failed && !env.failed && !rec->flags.failed && !rec->env.failed) {
        traced.argv = argv.at;
        traced.env = env.at;
    }
    bool ok = proc_run(&traced, &rec->result, err);
    if (!ok && traced.argv != proc->argv) /* the additions may have made the command too long */
        ok = proc_run(proc, &rec->result, err);
    rec->trace.epoch_us = (int64_t)rec->result.start_us;
    rec->thread = trace_thread(&rec->trace, rec->result.pid, rec->result.pid);
    strv_free(&argv);
    strv_free(&env);
    return ok;
}

static int earliest_first(const void *a, const void *b)
{
    return ORDER(((const struct trace *)a)->epoch_us, ((const struct trace *)b)->epoch_us);
}

void recording_each_part(struct recording *rec,
                         void (*take)(struct recording *, struct trace *part, void *context),
                         void *context)
{
    struct strv names = {0};
    VEC(struct trace) parts = {0};
    if (*rec->parts.s)
        fs_list(rec->parts.s, &names, NULL);
    for (size_t i = 0; i < names.len; i++) {
        struct trace part = {0};
        if (!str_ends(names.at[i], ".json") ||
            !trace_read(&part, recording_part(rec, names.at[i]).s, NULL) || !part.spans.len ||
            !vec_add(&parts, part))
            trace_free(&part);
    }
    vec_sort(&parts, earliest_first);
    vec_each (part, &parts) {
        take(rec, part, context);
        trace_free(part);
    }
    vec_free(&parts);
    strv_free(&names);
}

int64_t recording_shift(const struct recording *rec, const struct trace *part)
{
    /* The wall clock may have been set in between. */
    const int64_t shift_us = part->epoch_us - rec->trace.epoch_us;
    return shift_us < 0 || (uint64_t)shift_us > rec->result.wall_us ? 0 : shift_us * NS_PER_US;
}

static void name_file(const struct recording *rec, struct trace *trace, struct trace_span *span,
                      const char *file)
{
    const struct path absolute = path_absolute(file);
    const char *below = rec->build->root ? path_below(absolute.s, rec->build->root) : NULL;
    trace_set_text(trace, span, "file", below ? below : absolute.s);
}

struct placement {
    char *const *sources;
    int64_t busy_until;
};

/* A process that runs beside another, as in a parallel LTO link, gets a thread of its own. */
static void add_part(struct recording *rec, struct trace *part, void *context)
{
    struct placement *place = context;
    struct trace_span *outer = trace_outer_span(part);
    if (place->sources && *place->sources && outer->name == trace_find(part, "ExecuteCompiler"))
        name_file(rec, part, outer, *place->sources++);
    /* lld has a step of that name, which is not to be counted as a further call. */
    const trace_str link = trace_find(part, "Link");
    vec_each (span, &part->spans)
        if (link && span->name == link)
            span->name = trace_intern(part, "LinkerDriver");
    const int64_t shift = recording_shift(rec, part), start = shift + outer->start;
    uint32_t thread = rec->thread;
    if (start >= place->busy_until)
        place->busy_until = start + outer->duration;
    else
        thread = trace_thread(&rec->trace, rec->result.pid, part->threads.at[outer->thread].tid);
    trace_import(&rec->trace, part, shift, thread);
}

void recording_add_parts(struct recording *rec, char *const *sources)
{
    recording_each_part(rec, add_part, &(struct placement){.sources = sources});
}

struct trace_span *recording_add_call(struct recording *rec, const char *name, const char *tool,
                                      const char *file)
{
    struct trace *trace = &rec->trace;
    if (trace->failed) { /* the detail was too much, but the call still counts */
        trace_clear(trace);
        trace->epoch_us = (int64_t)rec->result.start_us;
        rec->thread = trace_thread(trace, rec->result.pid, rec->result.pid);
    }
    int64_t end = (int64_t)rec->result.wall_us * NS_PER_US;
    vec_each (inner, &trace->spans) /* time reports are rounded */
        if (inner->start + inner->duration > end)
            end = inner->start + inner->duration;

    const trace_str title = trace_intern(trace, rec->parent ? "RunTool" : name);
    const trace_str detail = trace_intern(trace, rec->parent ? path_base(tool) : "");
    struct trace_span *span = trace_add(trace, rec->thread, title, 0, end);
    if (!span)
        return NULL;
    span->detail = detail;
    if (rec->parent) /* whose figures include this call's */
        return span;
    if (file)
        name_file(rec, trace, span, file);
    trace_set_text(trace, span, "tool", path_base(tool));
    trace_set_number(trace, span, "cpu_us", (double)rec->result.cpu_us);
    trace_set_number(trace, span, "peak_kb", (double)rec->result.peak_kb);
    trace_set_number(trace, span, "status", rec->result.status);
    return span;
}

void recording_end(struct recording *rec)
{
    const struct path path =
        path_of("%s/%" PRIu64 "-%d.json%s", rec->parent ? rec->parent : rec->build->dir,
                rec->result.start_us, rec->result.pid, rec->parent ? "" : ".gz");
    if (rec->trace.spans.len && rec->build->level != TRACE_OFF)
        trace_write(&rec->trace, path.s, NULL);
    if (*rec->parts.s)
        fs_remove_tree(rec->parts.s, NULL);
    trace_free(&rec->trace);
    strv_free(&rec->flags);
    strv_free(&rec->env);
}
