/*
 * GHC names the module of each phase up to code generation. It does not say for which module it
 * runs a tool, nor on which thread anything happens, so with -j that has to be worked out.
 */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "trace/record/tools.h"

/* The phases that take a module from generated code to an object file. */
#define LATE_PHASES "systool:opt systool:as systool:merge* LLVM?Mangler"

enum { CLOCK_SLACK_NS = NS_PER_MS };

/* Module names in symbols: Data.Map' is DataziMapzq. */
static void add_z_decoded(struct buf *out, const char *at, const char *end)
{
    static const char codes[] = "iuq", meanings[] = "._'";
    for (; at < end; at++) {
        const char *code = NULL;
        if ((*at == 'z' || *at == 'Z') && at + 1 < end)
            code = strchr(codes, *++at);
        buf_add(out, code ? meanings + (code - codes) : at, 1);
    }
}

/* Every module defines a closure that describes it: @[PACKAGE_]MODULE_zdtrModule_closure$def. */
static void find_module_in_ir(const char *path, struct buf *module)
{
    static const char mark[] = "_zdtrModule_closure$def = ";
    struct mapping ir;
    if (!fs_map(path, &ir, NULL))
        return;
    const char *const text = (const char *)ir.data;
    const char *const end = ir.len ? memmem(text, ir.len, mark, strlen(mark)) : NULL;
    const char *start = end;
    while (start && start > text && isalnum((unsigned char)start[-1]))
        start--;
    if (start)
        add_z_decoded(module, start, end);
    fs_unmap(&ir);
}

static struct path note_about(const struct traced_call *traced, const char *file)
{
    return path_of("%s/module-%016" PRIx64, traced->parent, hash_str(file));
}

void ghc_name_module(struct traced_call *traced, struct trace_span *span, const char *input,
                     const char *output)
{
    /* opt reads text, and leaves a note for the llc that reads its bitcode. */
    struct buf module = {0};
    if (!fs_read(note_about(traced, input).s, PATH_MAX, &module, NULL))
        find_module_in_ir(input, &module);
    if (module.len) {
        trace_set_text(&traced->trace, span, "module", module.data);
        fs_write(note_about(traced, output).s, &module, 0, NULL);
    }
    buf_free(&module);
}

struct ghc_module {
    trace_str name;
    int64_t start, end;
    uint64_t alloc;
    uint32_t thread;
};

/* One of GHC's own spans. The spans of the tool that it ran, if any, follow it wherever it goes. */
struct ghc_phase {
    size_t span, first_guest, guest_count;
    int64_t start, end;
    trace_str module;
};

struct ghc_run {
    struct trace *trace;
    trace_str module_key;
    VEC(struct ghc_phase) phases;
    VEC(struct ghc_module) modules; /* in order of start */
    struct map module_index;        /* by name */
};

static trace_str module_of(const struct trace *trace, const struct trace_span *span)
{
    const struct trace_arg *module = trace_arg(trace, span, trace_find(trace, "module"));
    return module ? module->text : 0;
}

static int outer_first(const void *first, const void *second)
{
    const struct ghc_phase *a = first, *b = second;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(b->end, a->end);
}

static void list_phases(struct ghc_run *ghc)
{
    struct trace *trace = ghc->trace;
    for (size_t i = 0; i < trace->spans.len; i++) {
        const struct trace_span *span = &trace->spans.at[i];
        const bool runs_tool = str_starts(trace_text(trace, span->name), "systool:");
        const struct ghc_phase phase = {.span = i,
                                        .start = span->start,
                                        .end = span->start + span->duration,
                                        .module = runs_tool ? 0 : module_of(trace, span)};
        trace->failed |= !vec_add(&ghc->phases, phase);
    }
    vec_sort(&ghc->phases, outer_first);
}

static const char *name_of(const struct ghc_run *ghc, const struct ghc_phase *phase)
{
    return trace_text(ghc->trace, ghc->trace->spans.at[phase->span].name);
}

static bool could_have_run(const char *phase, const char *tool)
{
    const char *kind = str_after(phase, "systool:");
    return kind && (str_matches(tool, "opt* llc*") ? str_starts(tool, kind)
                                                   : !str_matches(kind, "opt llc"));
}

/* The phase that fits most tightly around the run of a tool. */
static struct ghc_phase *find_host(const struct ghc_run *ghc, const char *tool, int64_t start,
                                   int64_t end)
{
    struct ghc_phase *best = NULL;
    vec_each (phase, &ghc->phases) {
        if (phase->start > start + CLOCK_SLACK_NS)
            break;
        if (phase->end + CLOCK_SLACK_NS >= end && !phase->guest_count &&
            (!best || phase->end - phase->start < best->end - best->start) &&
            could_have_run(name_of(ghc, phase), tool))
            best = phase;
    }
    return best;
}

static void add_tool(struct traced_call *traced, struct trace *part, void *context)
{
    struct ghc_run *ghc = context;
    struct trace *trace = ghc->trace;
    const struct trace_span *run = trace_outer_span(part);
    const int64_t shift = traced_shift(traced, part), start = shift + run->start;
    struct ghc_phase *host =
        find_host(ghc, trace_text(part, run->detail), start, start + run->duration);
    const size_t first = trace->spans.len;
    trace_import(trace, part, shift,
                 trace_thread(trace, traced->result.pid, part->threads.at[run->thread].tid));
    if (host) {
        host->first_guest = first;
        host->guest_count = trace->spans.len - first;
        host->module = trace_intern(trace, trace_text(part, module_of(part, run)));
    }
}

static struct ghc_module *named_module(struct ghc_run *ghc, trace_str name)
{
    const uint64_t *index = map_get(&ghc->module_index, name);
    return index && *index ? &ghc->modules.at[*index - 1] : NULL;
}

/* The module with the latest end among those whose end so far lies in this range. */
static trace_str module_ending_in(const struct ghc_run *ghc, int64_t from, int64_t to)
{
    const struct ghc_module *best = NULL;
    vec_each (module, &ghc->modules)
        if (module->end >= from && module->end <= to && (!best || module->end > best->end))
            best = module;
    return best ? best->name : 0;
}

/*
 * A late phase follows the module that has just finished one. Any other lies inside a module's
 * phase, most likely that of `neighbour`, or belongs to the call as a whole. llc can be either,
 * since code generation asks for its version.
 */
static trace_str guess_module(struct ghc_run *ghc, const struct ghc_phase *phase,
                              trace_str neighbour)
{
    const char *name = name_of(ghc, phase);
    if (str_matches(name, LATE_PHASES))
        return module_ending_in(ghc, 0, phase->start);
    const struct ghc_module *near = named_module(ghc, neighbour);
    const trace_str around =
        near && near->end >= phase->end ? neighbour : module_ending_in(ghc, phase->end, INT64_MAX);
    return around || !str_eq(name, "systool:llc") ? around : module_ending_in(ghc, 0, phase->start);
}

static void extend_module(struct ghc_run *ghc, const struct ghc_phase *phase)
{
    const struct ghc_module fresh = {phase->module, .start = phase->start, .end = phase->start};
    struct ghc_module *module = vec_intern(&ghc->modules, &ghc->module_index, fresh.name, &fresh);
    ghc->trace->failed |= !module;
    if (module && phase->end > module->end) {
        module->alloc += ghc->trace->spans.at[phase->span].alloc;
        module->end = phase->end;
    }
}

static void find_modules(struct ghc_run *ghc)
{
    struct map neighbours = {0}; /* by thread: the module that was last seen there */
    vec_each (phase, &ghc->phases) {
        uint64_t *neighbour = map_put(&neighbours, ghc->trace->spans.at[phase->span].thread);
        if (neighbour && !phase->module)
            phase->module = guess_module(ghc, phase, (trace_str)*neighbour);
        else if (neighbour)
            *neighbour = phase->module;
        if (phase->module)
            extend_module(ghc, phase);
    }
    map_free(&neighbours);
}

/* The first lane is the thread of the call itself. */
static void choose_lanes(struct ghc_run *ghc, int pid)
{
    VEC(int64_t) busy_until = {0};
    vec_each (module, &ghc->modules) {
        size_t lane = 0;
        while (lane < busy_until.len && busy_until.at[lane] > module->start)
            lane++;
        if (lane == busy_until.len && !vec_push(&busy_until))
            break;
        busy_until.at[lane] = module->end;
        module->thread = trace_thread(ghc->trace, pid, pid - (int64_t)lane);
    }
    vec_free(&busy_until);
}

static void move_to_lanes(struct ghc_run *ghc, uint32_t main_thread)
{
    struct trace *trace = ghc->trace;
    vec_each (phase, &ghc->phases) {
        const struct ghc_module *module = named_module(ghc, phase->module);
        const uint32_t thread = module ? module->thread : main_thread;
        struct trace_span *span = &trace->spans.at[phase->span];
        span->thread = thread;
        if (module_of(trace, span)) /* which may have been a poorer guess */
            trace_set_arg(trace, span, (struct trace_arg){ghc->module_key, .text = phase->module});
        for (size_t i = 0; i < phase->guest_count; i++)
            trace->spans.at[phase->first_guest + i].thread = thread;
    }
    const trace_str title = trace_intern(trace, "CompileModule");
    vec_each (module, &ghc->modules) {
        struct trace_span *span =
            trace_add(trace, module->thread, title, module->start, module->end - module->start);
        if (span)
            span->alloc = module->alloc;
        trace_set_arg(trace, span, (struct trace_arg){ghc->module_key, .text = module->name});
    }
}

void ghc_add_modules(struct traced_call *traced, const struct trace *phases)
{
    struct ghc_run ghc = {&traced->trace, .module_key = trace_intern(&traced->trace, "module")};
    /* Not traced->thread, which another of the eventlog's threads may have the ID of. */
    trace_import(&traced->trace, phases, traced_shift(traced, phases),
                 trace_thread(&traced->trace, -1, -1));
    /* Thousands of steps within the phases take microseconds each. */
    const int64_t shortest = (int64_t)traced_granularity(traced) * NS_PER_US;
    vec_filter(span, &traced->trace.spans,
               span->duration >= shortest || span->alloc || module_of(&traced->trace, span));
    list_phases(&ghc);
    traced_each_part(traced, add_tool, &ghc);
    find_modules(&ghc);
    choose_lanes(&ghc, traced->result.pid);
    move_to_lanes(&ghc, traced->thread);
    vec_free(&ghc.phases);
    vec_free(&ghc.modules);
    map_free(&ghc.module_index);
}
