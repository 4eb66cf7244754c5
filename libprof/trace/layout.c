#include "trace/layout.h"

/* Times past this (the year 2001) already count from 1970. */
#define LEAST_ABSOLUTE_TIME INT64_C(1000000000000000000)

static bool add_outermost(struct trace_layout *layout, const struct layout_interval *interval)
{
    struct layout_input *input = &layout->inputs.at[interval->input];
    if (!input->has_spans || interval->start < input->start)
        input->start = interval->start;
    if (!input->has_spans || interval->end > input->end)
        input->end = interval->end;
    const bool continues_track =
        input->has_spans && layout->tracks.at[layout->tracks.len - 1].thread == interval->thread;
    input->has_spans = true;
    if (continues_track)
        layout->tracks.at[layout->tracks.len - 1].end = interval->end;
    else if (!vec_add(&layout->tracks, *interval))
        return false;
    return interval->end == interval->start || vec_add(&layout->busy, *interval);
}

bool layout_add(struct trace_layout *layout, size_t input, const struct trace *trace)
{
    while (layout->inputs.len <= input)
        if (!vec_push(&layout->inputs))
            return false;
    vec_each (span, &trace->spans) {
        const struct layout_interval interval = {span->start, span->end, (uint32_t)input,
                                                 span->thread};
        if (span->parent == TRACE_NO_SPAN && !add_outermost(layout, &interval))
            return false;
    }
    struct layout_input *placed = &layout->inputs.at[input];
    const bool is_absolute = placed->start >= LEAST_ABSOLUTE_TIME;
    placed->epoch = is_absolute ? 0 : trace->epoch_us * NS_PER_US;
    placed->has_clock = placed->has_spans && (is_absolute || trace->epoch_us);
    return true;
}

static int64_t find_origin(const struct trace_layout *layout)
{
    int64_t origin = INT64_MAX;
    vec_each (input, &layout->inputs) {
        const int64_t first = input->epoch + (input->epoch && input->start > 0 ? 0 : input->start);
        if (input->has_clock && first < origin)
            origin = first;
    }
    return origin == INT64_MAX || origin < 0 ? 0 : origin - origin % NS_PER_US;
}

static void align_inputs(struct trace_layout *layout)
{
    const int64_t origin = find_origin(layout);
    layout->epoch_us = origin / NS_PER_US;
    vec_each (input, &layout->inputs) {
        input->shift = input->epoch - origin;
        if (input->has_clock && input->end + input->shift > layout->end)
            layout->end = input->end + input->shift;
    }
    layout->start = INT64_MAX;
    vec_each (input, &layout->inputs) {
        if (input->has_spans && !input->has_clock) {
            input->shift =
                (layout->end < TRACE_MAX_START ? layout->end : TRACE_MAX_START) - input->start;
            layout->end = input->end + input->shift;
            layout->unclocked++;
        }
        if (input->has_spans && input->start + input->shift < layout->start)
            layout->start = input->start + input->shift;
    }
    if (layout->start > layout->end)
        layout->start = layout->end;
}

static int compare_intervals(const void *first, const void *second)
{
    const struct layout_interval *a = first, *b = second;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    if (a->end != b->end)
        return ORDER(a->end, b->end);
    return a->input != b->input ? ORDER(a->input, b->input) : ORDER(a->thread, b->thread);
}

/* A moment at which an interval starts or ends. */
struct interval_edge {
    int64_t time;
    const struct layout_interval *interval;
    bool starts;
};

/* What ends at a moment makes room for what starts at it. */
static int compare_edges(const void *first, const void *second)
{
    const struct interval_edge *a = first, *b = second;
    if (a->time != b->time)
        return ORDER(a->time, b->time);
    return a->starts != b->starts ? ORDER(a->starts, b->starts)
                                  : compare_intervals(a->interval, b->interval);
}

/* Twice `count` edges, in order of time; NULL when memory is short. */
static struct interval_edge *sorted_edges(const struct trace_layout *layout,
                                          const struct layout_interval *intervals, size_t count)
{
    struct interval_edge *edges = calloc(2 * count + 1, sizeof *edges);
    for (size_t i = 0; edges && i < count; i++) {
        const struct layout_interval *interval = &intervals[i];
        const int64_t shift = layout->inputs.at[interval->input].shift;
        const int64_t end = interval->end > interval->start ? interval->end : interval->start + 1;
        edges[2 * i] = (struct interval_edge){interval->start + shift, interval, true};
        edges[2 * i + 1] = (struct interval_edge){end + shift, interval, false};
    }
    if (edges)
        qsort(edges, 2 * count, sizeof *edges, compare_edges);
    return edges;
}

static uint64_t track_key(size_t input, uint32_t thread)
{
    return (uint64_t)input << 32 | thread;
}

static bool assign_lanes(struct trace_layout *layout)
{
    struct interval_edge *edges = sorted_edges(layout, layout->tracks.at, layout->tracks.len);
    VEC(uint32_t) idle = {0};
    bool ok = edges != NULL;
    for (size_t i = 0; ok && i < 2 * layout->tracks.len; i++) {
        uint64_t *lane =
            map_put(&layout->lanes, track_key(edges[i].interval->input, edges[i].interval->thread));
        if (lane && edges[i].starts)
            *lane = idle.len ? idle.at[--idle.len] : layout->lane_count++;
        else
            ok = lane && vec_add(&idle, (uint32_t)*lane);
    }
    vec_free(&idle);
    free(edges);
    return ok;
}

static bool measure_parallelism(struct trace_layout *layout)
{
    struct interval_edge *edges = sorted_edges(layout, layout->busy.at, layout->busy.len);
    bool ok = edges && vec_push(&layout->time_at);
    size_t running = 0;
    for (size_t i = 0; ok && i < 2 * layout->busy.len; i++) {
        layout->time_at.at[running] += i ? edges[i].time - edges[i - 1].time : 0;
        running = edges[i].starts ? running + 1 : running - 1;
        ok = running < layout->time_at.len || vec_push(&layout->time_at);
    }
    free(edges);
    return ok;
}

bool layout_finish(struct trace_layout *layout)
{
    align_inputs(layout);
    if (!assign_lanes(layout))
        return false;
    return measure_parallelism(layout);
}

bool layout_lane(const struct trace_layout *layout, size_t input, uint32_t thread, uint32_t *lane)
{
    const uint64_t *found = map_get(&layout->lanes, track_key(input, thread));
    *lane = found ? (uint32_t)*found : 0;
    return found != NULL;
}

void layout_free(struct trace_layout *layout)
{
    vec_free(&layout->inputs);
    vec_free(&layout->tracks);
    vec_free(&layout->busy);
    vec_free(&layout->time_at);
    map_free(&layout->lanes);
}
