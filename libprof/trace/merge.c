#include "trace/merge.h"

#include <pthread.h>
#include <sys/stat.h>

#include "report/demangle.h"
#include "trace/layout.h"
#include "trace/write.h"

struct merge {
    const struct trace_inputs *inputs;
    double shortest_us;
    struct merge_result *result;
    struct trace_layout layout;
    pthread_mutex_t lock;
    struct trace_writer writer;
    struct buf scratch;
    trace_str function, demangled; /* the last one of the current trace */
};

static struct trace_thread lane_thread(uint32_t lane)
{
    return (struct trace_thread){.pid = 1, .tid = lane + 1};
}

static bool place_trace(void *context, size_t input, struct attributed *attributed, prof_error *err)
{
    struct merge *merge = context;
    pthread_mutex_lock(&merge->lock);
    const bool ok = layout_add(&merge->layout, input, &attributed->trace);
    pthread_mutex_unlock(&merge->lock);
    return ok || fail_memory(err);
}

static void inherit(struct trace *trace, struct trace_span *span, const char *key, trace_str text)
{
    if (text && !trace_arg(trace, span, trace_find(trace, key)))
        trace_set_arg(trace, span, (struct trace_arg){trace_intern(trace, key), .text = text});
}

static void write_span(struct merge *merge, struct attributed *attributed, size_t i, uint32_t lane,
                       int64_t shift)
{
    struct trace *trace = &attributed->trace;
    const struct span_facts *facts = &attributed->facts.at[i];
    struct trace_span span = trace->spans.at[i];
    const size_t args_before = trace->args.len;
    if (facts->function != merge->function) {
        merge->function = facts->function;
        merge->demangled =
            trace_intern(trace, demangle(trace_text(trace, facts->function), &merge->scratch));
    }
    inherit(trace, &span, "file", facts->file);
    inherit(trace, &span, "module", facts->module);
    inherit(trace, &span, "function", merge->demangled);
    trace_writer_add(&merge->writer, trace, &span, lane_thread(lane), shift);
    trace->args.len = args_before;
}

static bool write_trace(void *context, size_t input, struct attributed *attributed, prof_error *err)
{
    struct merge *merge = context;
    const struct trace *trace = &attributed->trace;
    merge->function = merge->demangled = 0;
    for (size_t i = 0; i < trace->spans.len;) {
        const struct trace_span *span = &trace->spans.at[i];
        uint32_t lane;
        if (!layout_lane(&merge->layout, input, span->thread, &lane))
            return fail(err, "%s: changed while it was read", merge->inputs->files.at[input].path);
        if ((double)span->duration < merge->shortest_us * NS_PER_US) {
            merge->result->too_short += attributed->facts.at[i].after - i;
            i = attributed->facts.at[i].after;
        } else {
            write_span(merge, attributed, i++, lane, merge->layout.inputs.at[input].shift);
            merge->result->spans++;
        }
    }
    return trace_check(trace, err);
}

static bool check_rereadable(const struct trace_inputs *inputs, prof_error *err)
{
    struct stat info;
    vec_each (input, &inputs->files)
        if (stat(input->path, &info) == 0 && !S_ISREG(info.st_mode))
            return fail(err, "%s: not a regular file, so it cannot be read twice", input->path);
    return true;
}

static bool write_lanes(struct merge *merge, const char *path, prof_error *err)
{
    if (!trace_writer_open(&merge->writer, path, merge->layout.epoch_us, true, err))
        return false;
    for (uint32_t lane = 0; lane < merge->layout.lane_count; lane++)
        trace_writer_name_thread(&merge->writer, lane_thread(lane), path_of("lane %u", lane + 1).s);
    const bool ok = trace_inputs_reread(merge->inputs, write_trace, merge, err);
    return trace_writer_close(&merge->writer, ok, err);
}

bool trace_merge(struct trace_inputs *inputs, const char *path, double shortest_us,
                 struct merge_result *result, const struct warner *warner, prof_error *err)
{
    *result = (struct merge_result){0};
    struct merge merge = {inputs, shortest_us, result, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = check_rereadable(inputs, err) &&
              trace_inputs_read(inputs, place_trace, &merge, warner, err);
    if (ok)
        ok = layout_finish(&merge.layout) ? write_lanes(&merge, path, err) : fail_memory(err);
    result->lanes = merge.layout.lane_count;
    layout_free(&merge.layout);
    buf_free(&merge.scratch);
    return ok;
}
