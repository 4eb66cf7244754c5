/* GHC's names of phases, and the lines of -ddump-timings: "Phase [Module]: alloc=B time=MS". */
#include "base/hash.h"
#include "base/strv.h"
#include "trace/formats.h"
#include "trace/read.h"

struct ghc_label ghc_split_label(struct trace *trace, const char *text, size_t len)
{
    struct ghc_label label = {0};
    const char *module = len && text[len - 1] == ']' ? memrchr(text, '[', len) : NULL;
    if (module && module > text) {
        label.module = trace_intern_len(trace, module + 1, len - (size_t)(module - text) - 2);
        len = (size_t)(module - text);
    }
    while (len && text[len - 1] == ' ')
        len--;
    const char *settings = memchr(text, '(', len);
    if (settings && settings > text) {
        label.settings = trace_intern_len(trace, settings, len - (size_t)(settings - text));
        len = (size_t)(settings - text) - (settings[-1] == ' ');
    }
    label.phase = trace_intern_len(trace, text, len);
    return label;
}

struct trace_span *ghc_add_phase(struct trace *trace, uint32_t thread, struct ghc_label label,
                                 int64_t start, int64_t duration)
{
    struct trace_span *span = trace_add(trace, thread, label.phase, start, duration);
    if (span)
        span->detail = label.settings;
    if (label.module)
        trace_set_arg(trace, span,
                      (struct trace_arg){trace_intern(trace, "module"), .text = label.module});
    return span;
}

void ghc_read_timing(struct trace *trace, struct stream *in, char *line, int64_t *now)
{
    static const char before_alloc[] = ": alloc=";
    char *const label_end = strstr(line, before_alloc);
    if (!label_end || !scan_is_digit(label_end[sizeof before_alloc - 1]))
        return;
    char *at;
    const uint64_t alloc = strtoull(label_end + sizeof before_alloc - 1, &at, 10);
    const char *time = str_after(at + strspn(at, " \t"), "time=");
    const bool has_time = time && scan_is_digit(*time);
    const int64_t duration = has_time ? format_whole(strtod(time, &at) * NS_PER_MS) : 0;
    if (!has_time || at[strspn(at, " \t")]) {
        if (in->recognised)
            stream_fail(in, "a line of GHC's timings has no time");
        return;
    }
    in->recognised = true;
    if (!format_check_times(in, *now, duration))
        return;
    line += strspn(line, " \t");
    const struct ghc_label label = ghc_split_label(trace, line, (size_t)(label_end - line));
    struct trace_span *span =
        ghc_add_phase(trace, trace_thread(trace, 0, 0), label, *now, duration);
    if (span)
        span->alloc = alloc;
    *now += duration;
}

static uint64_t phase_key(const struct trace *trace, const struct trace_span *span,
                          trace_str module_key)
{
    /* Only the eventlog tells which module a tool ran for. */
    const bool is_tool = str_starts(trace_text(trace, span->name), "systool:");
    const struct trace_arg *module = is_tool ? NULL : trace_arg(trace, span, module_key);
    return keys_pair(trace_text_hash(trace, span->name),
                     trace_text_hash(trace, module ? module->text : 0));
}

/* Counts one more phase with this key; gives a key for that very occurrence. */
static uint64_t next_occurrence(struct map *counts, uint64_t key, bool *failed)
{
    uint64_t *count = map_put(counts, key);
    *failed |= !count;
    return keys_pair(key, count ? ++*count : 0);
}

void trace_join_ghc_timings(struct trace *eventlog, const struct trace *timings)
{
    struct map counts = {0}, allocs = {0};
    trace_str module = trace_find(timings, "module");
    vec_each (span, &timings->spans) {
        const uint64_t key =
            next_occurrence(&counts, phase_key(timings, span, module), &eventlog->failed);
        eventlog->failed |= !map_set(&allocs, key, span->alloc);
    }
    map_free(&counts);
    module = trace_find(eventlog, "module");
    vec_each (span, &eventlog->spans) {
        const uint64_t key =
            next_occurrence(&counts, phase_key(eventlog, span, module), &eventlog->failed);
        const uint64_t *alloc = map_get(&allocs, key);
        if (alloc)
            span->alloc = *alloc;
    }
    map_free(&counts);
    map_free(&allocs);
}
