#include "trace/timeline.h"

#include <string.h>

#include "report/demangle.h"

enum { MAX_BARS = 100000, MAX_LABEL = 300, MAX_FLAME_DEPTH = 40 };

static const unsigned char timeline_js[] = {
#include "libprof/trace/timeline.js.inc"
};

struct bar {
    int64_t start, length;
    uint32_t input, thread, depth;
    trace_str name, label;
};

struct span_place {
    uint32_t depth, frame, frame_depth;
};

struct timeline {
    VEC(struct bar) bars;
    int64_t shortest; /* of the bars that are kept, but for the outermost */
    size_t inner_bars;
    struct trace texts;
    struct flame flame;
    VEC(struct span_place) places; /* of the current trace's spans */
    struct buf scratch;
};

struct timeline *timeline_new(void)
{
    return calloc(1, sizeof(struct timeline));
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    vec_free(&timeline->bars);
    trace_free(&timeline->texts);
    flame_free(&timeline->flame);
    vec_free(&timeline->places);
    buf_free(&timeline->scratch);
    free(timeline);
}

/* The threshold only doubles, so what is kept does not depend on the order of the traces. */
static void drop_short_bars(struct timeline *timeline)
{
    timeline->shortest = timeline->shortest ? timeline->shortest * 2 : NS_PER_US;
    const size_t outermost = timeline->bars.len - timeline->inner_bars;
    vec_filter(bar, &timeline->bars, !bar->depth || bar->length >= timeline->shortest);
    timeline->inner_bars = timeline->bars.len - outermost;
}

static trace_str label_of(const struct trace_span *span, const struct span_facts *facts)
{
    if (span->detail)
        return span->detail;
    if (facts->function)
        return facts->function;
    return facts->module ? facts->module : facts->file;
}

static bool add_bar(struct timeline *timeline, size_t input, const struct attributed *attributed,
                    size_t i)
{
    const struct trace *trace = &attributed->trace;
    const struct trace_span *span = &trace->spans.at[i];
    struct bar bar = {span->start, span->end - span->start, (uint32_t)input, span->thread,
                      .depth = timeline->places.at[i].depth};
    if (!bar.length || (bar.depth && bar.length < timeline->shortest))
        return true;
    bar.name = trace_intern(&timeline->texts, trace_text(trace, span->name));
    bar.label =
        trace_intern(&timeline->texts, trace_text(trace, label_of(span, &attributed->facts.at[i])));
    if (!vec_add_quickly(&timeline->bars, bar))
        return false;
    timeline->inner_bars += bar.depth > 0;
    while (timeline->inner_bars > MAX_BARS)
        drop_short_bars(timeline);
    return true;
}

/* A phase directly inside itself shares its frame, or headers and templates would fill the page. */
static struct span_place place_span(struct timeline *timeline, const struct trace *trace,
                                    const struct trace_span *span)
{
    struct span_place place = {0};
    if (span->parent != TRACE_NO_SPAN) {
        place = timeline->places.at[span->parent];
        place.depth++;
        if (trace->spans.at[span->parent].name == span->name ||
            place.frame_depth == MAX_FLAME_DEPTH)
            return place;
    }
    place.frame = flame_child(&timeline->flame, place.frame, trace_text(trace, span->name));
    place.frame_depth++;
    return place;
}

bool timeline_add(struct timeline *timeline, size_t input, const struct attributed *attributed)
{
    const struct trace *trace = &attributed->trace;
    timeline->places.len = 0;
    for (size_t i = 0; i < trace->spans.len; i++) {
        const struct span_place place = place_span(timeline, trace, &trace->spans.at[i]);
        flame_add(&timeline->flame, place.frame, (double)attributed->facts.at[i].self / NS_PER_US);
        if (!vec_add_quickly(&timeline->places, place) || !add_bar(timeline, input, attributed, i))
            return false;
    }
    return !timeline->texts.failed && !timeline->flame.failed;
}

static void write_text(struct timeline *timeline, trace_str text, struct json *json)
{
    const char *name = demangle(trace_text(&timeline->texts, text), &timeline->scratch);
    char cut[MAX_LABEL + sizeof "..."];
    snprintf(cut, sizeof cut, "%.*s%s", MAX_LABEL, name, strlen(name) > MAX_LABEL ? "..." : "");
    json_str(json, NULL, cut);
}

/* Writes only the texts that bars still use, and renumbers them. */
static bool write_texts(struct timeline *timeline, struct json *json)
{
    uint32_t *numbers = calloc(timeline->texts.text_starts.len + 1, sizeof *numbers), count = 0;
    if (!numbers)
        return false;
    json_array(json, "texts");
    vec_each (bar, &timeline->bars) {
        trace_str *const texts[] = {&bar->name, &bar->label};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            if (!numbers[*texts[i]]) {
                numbers[*texts[i]] = ++count;
                write_text(timeline, *texts[i], json);
            }
            *texts[i] = numbers[*texts[i]] - 1;
        }
    }
    json_end_array(json);
    free(numbers);
    return true;
}

static void write_bars(const struct timeline *timeline, const struct trace_layout *layout,
                       struct json *json)
{
    json_array(json, "bars");
    vec_each (bar, &timeline->bars) {
        uint32_t lane;
        layout_lane(layout, bar->input, bar->thread, &lane);
        json_u64(json, NULL, lane);
        json_u64(json, NULL, bar->depth);
        const int64_t start = bar->start + layout->inputs.at[bar->input].shift - layout->start;
        json_double(json, NULL, (double)start / NS_PER_US);
        json_double(json, NULL, (double)bar->length / NS_PER_US);
        json_u64(json, NULL, bar->name);
        json_u64(json, NULL, bar->label);
    }
    json_end_array(json);
}

bool timeline_write(struct timeline *timeline, const struct trace_layout *layout, struct page *page)
{
    page_script(page, timeline_js);
    page_heading(page, "Timeline");
    if (timeline->shortest)
        page_text(page, "Spans under %s are not drawn here. They count everywhere else.",
                  table_format(TABLE_MICROSECONDS, (double)timeline->shortest / NS_PER_US).s);
    struct json *json = page_widget(page, "timeline", "timeline");
    json_u64(json, "lanes", layout->lane_count);
    json_double(json, "length", (double)(layout->end - layout->start) / NS_PER_US);
    const bool ok = write_texts(timeline, json);
    write_bars(timeline, layout, json);
    page_end_widget(page);
    page_heading(page, "Flame graph");
    page_flame(page, "flame", &timeline->flame, TABLE_MICROSECONDS);
    return ok;
}
