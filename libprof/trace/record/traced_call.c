#include "trace/record/traced_call.h"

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

bool traced_begin(struct traced_call *traced, const struct trace_build *build,
                  const struct proc *proc, prof_error *err)
{
    *traced = (struct traced_call){build, *proc, err, .parent = getenv(TRACE_PARENT_VARIABLE)};
    if (traced->parent && !*traced->parent)
        return false;
    strv_add(&traced->env, TRACE_PARENT_VARIABLE "=");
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

bool traced_open_parts(struct traced_call *traced)
{
    const struct path parts = path_of("%s/call-%016" PRIx64, traced->build->dir, hash_random());
    if (*traced->parts.s)
        return true;
    if (traced->build->level < TRACE_DETAIL || !has_room(traced->build->dir) ||
        mkdir(parts.s, 0700) != 0)
        return false;
    traced->parts = parts;
    strv_addf(&traced->env, TRACE_PARENT_VARIABLE "=%s", parts.s);
    return true;
}

void traced_allow_builds(struct traced_call *traced)
{
    strv_add(&traced->env, TRACE_PARENT_VARIABLE);
}

struct path traced_part(const struct traced_call *traced, const char *name)
{
    return path_of("%s/%s", traced->parts.s, name);
}

unsigned traced_granularity(const struct traced_call *traced)
{
    return traced->build->level >= TRACE_FINE ? 0 : DEFAULT_GRANULARITY_US;
}

bool traced_run(struct traced_call *traced, size_t flags_at)
{
    const struct proc *proc = &traced->proc;
    struct strv argv = {0}, env = {0};
    size_t word = 0;
    for (; word < flags_at && proc->argv[word]; word++)
        strv_add(&argv, proc->argv[word]);
    strv_extend(&argv, traced->flags.at);
    strv_extend(&argv, proc->argv + word);
    strv_extend(&env, proc->env);
    strv_extend(&env, traced->env.at);

    struct proc extended = *proc;
    if (!argv.failed && !env.failed && !traced->flags.failed && !traced->env.failed) {
        extended.argv = argv.at;
        extended.env = env.at;
    }
    bool ok = proc_run(&extended, &traced->result, traced->err);
    if (!ok && extended.argv != proc->argv) /* the additions may have made the command too long */
        ok = proc_run(proc, &traced->result, traced->err);
    traced->trace.epoch_us = (int64_t)traced->result.start_us;
    traced->thread = trace_thread(&traced->trace, traced->result.pid, traced->result.pid);
    strv_free(&argv);
    strv_free(&env);
    return ok;
}

static int earliest_first(const void *a, const void *b)
{
    return ORDER(((const struct trace *)a)->epoch_us, ((const struct trace *)b)->epoch_us);
}

void traced_each_part(struct traced_call *traced,
                      void (*take)(struct traced_call *, struct trace *part, void *context),
                      void *context)
{
    struct strv names = {0};
    VEC(struct trace) parts = {0};
    if (*traced->parts.s)
        fs_list(traced->parts.s, &names, NULL);
    for (size_t i = 0; i < names.len; i++) {
        struct trace part = {0};
        if (!str_ends(names.at[i], ".json") ||
            !trace_read(&part, traced_part(traced, names.at[i]).s, NULL) || !part.spans.len ||
            !vec_add(&parts, part))
            trace_free(&part);
    }
    vec_sort(&parts, earliest_first);
    vec_each (part, &parts) {
        take(traced, part, context);
        trace_free(part);
    }
    vec_free(&parts);
    strv_free(&names);
}

int64_t traced_shift(const struct traced_call *traced, const struct trace *part)
{
    /* The wall clock may have been set in between. */
    const int64_t shift_us = part->epoch_us - traced->trace.epoch_us;
    return shift_us < 0 || (uint64_t)shift_us > traced->result.wall_us ? 0 : shift_us * NS_PER_US;
}

static void name_file(const struct traced_call *traced, struct trace *trace,
                      struct trace_span *span, const char *file)
{
    const struct path absolute = path_absolute(file);
    const char *below = traced->build->root ? path_below(absolute.s, traced->build->root) : NULL;
    trace_set_text(trace, span, "file", below ? below : absolute.s);
}

struct part_order {
    char *const *sources;
    int64_t busy_until;
};

/* A process that runs beside another, as in a parallel LTO link, gets a thread of its own. */
static void add_part(struct traced_call *traced, struct trace *part, void *context)
{
    struct part_order *place = context;
    struct trace_span *outer = trace_outer_span(part);
    if (place->sources && *place->sources && outer->name == trace_find(part, "ExecuteCompiler"))
        name_file(traced, part, outer, *place->sources++);
    /* lld has a step of that name, which is not to be counted as a further call. */
    const trace_str link = trace_find(part, "Link");
    vec_each (span, &part->spans)
        if (link && span->name == link)
            span->name = trace_intern(part, "LinkerDriver");
    const int64_t shift = traced_shift(traced, part), start = shift + outer->start;
    uint32_t thread = traced->thread;
    if (start >= place->busy_until)
        place->busy_until = start + outer->duration;
    else
        thread =
            trace_thread(&traced->trace, traced->result.pid, part->threads.at[outer->thread].tid);
    trace_import(&traced->trace, part, shift, thread);
}

void traced_add_parts(struct traced_call *traced, char *const *sources)
{
    traced_each_part(traced, add_part, &(struct part_order){.sources = sources});
}

struct trace_span *traced_add_call(struct traced_call *traced, const char *name, const char *tool,
                                   const char *file)
{
    struct trace *trace = &traced->trace;
    if (trace->failed) { /* the detail was too much, but the call still counts */
        trace_clear(trace);
        trace->epoch_us = (int64_t)traced->result.start_us;
        traced->thread = trace_thread(trace, traced->result.pid, traced->result.pid);
    }
    int64_t end = (int64_t)traced->result.wall_us * NS_PER_US;
    vec_each (inner, &trace->spans) /* time reports are rounded */
        if (inner->start + inner->duration > end)
            end = inner->start + inner->duration;

    const trace_str title = trace_intern(trace, traced->parent ? "RunTool" : name);
    const trace_str detail = trace_intern(trace, traced->parent ? path_base(tool) : "");
    struct trace_span *span = trace_add(trace, traced->thread, title, 0, end);
    if (!span)
        return NULL;
    span->detail = detail;
    if (traced->parent) /* whose figures include this call's */
        return span;
    if (file)
        name_file(traced, trace, span, file);
    trace_set_text(trace, span, "tool", path_base(tool));
    trace_set_number(trace, span, "cpu_us", (double)traced->result.cpu_us);
    trace_set_number(trace, span, "peak_kb", (double)traced->result.peak_kb);
    trace_set_number(trace, span, "status", traced->result.status);
    return span;
}

void traced_end(struct traced_call *traced)
{
    const struct path path =
        path_of("%s/%" PRIu64 "-%d.json%s", traced->parent ? traced->parent : traced->build->dir,
                traced->result.start_us, traced->result.pid, traced->parent ? "" : ".gz");
    if (traced->trace.spans.len && traced->build->level != TRACE_OFF)
        trace_write(&traced->trace, path.s, NULL);
    if (*traced->parts.s)
        fs_remove_tree(traced->parts.s, NULL);
    trace_free(&traced->trace);
    strv_free(&traced->flags);
    strv_free(&traced->env);
}
