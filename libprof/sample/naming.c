/* Turning collected addresses into functions and lines. */
#include "sample/collector.h"
#include "sample/sources.h"
#include "sample/symbols.h"

struct naming {
    const struct collector *collector;
    struct recording *recording;
    VEC(uint32_t) frames;
    /* For each site, its part of `frames`: the function that was called, then those inlined. */
    struct frame_run {
        uint32_t first, count;
    } * runs;
};

/* The module being named; only one has its debug information in memory at a time. */
struct open_module {
    struct module *module;
    uint32_t binary;
    struct path unnamed; /* what code without a name is called */
    struct symbols symbols;
    struct sources *sources;
    struct buf scratch;
};

static bool add_frame(struct naming *naming, uint32_t site, struct frame frame)
{
    struct frame_run *run = &naming->runs[site];
    if (!run->count++)
        run->first = (uint32_t)naming->frames.len;
    uint32_t *number = vec_push(&naming->frames);
    return number && recording_add_frame(naming->recording, frame, number);
}

static bool open_module(struct open_module *open, struct module *module,
                        struct recording *recording)
{
    struct sampled_binary binary = {"[unknown]", "", BINARY_NO_FILE};
    if (module) {
        module_read_debug(module);
        binary = (struct sampled_binary){module->path, module->identity.s, module->state};
    }
    open->module = module;
    open->unnamed = path_of(binary.state == BINARY_NO_FILE ? "%s" : "[%s]", path_base(binary.path));
    open->sources = sources_open(module ? module->dwarf : NULL);
    if (!open->sources || !recording_add_binary(recording, binary, &open->binary))
        return false;
    return !module || symbols_read(&open->symbols, module);
}

static void close_module(struct open_module *open)
{
    sources_close(open->sources);
    symbols_free(&open->symbols);
    buf_free(&open->scratch);
    if (open->module)
        module_close(open->module);
}

/* The symbol table has names that DWARF lacks: mangled ones of static functions, and aliases. */
static bool name_site(struct naming *naming, struct open_module *open, uint32_t number)
{
    const struct site *site = &naming->collector->sites.at[number];
    if (site->label)
        return add_frame(naming, number,
                         (struct frame){site->label, "", "", 0, open->binary, FRAME_LABEL});
    const size_t count = sources_find(open->sources, site->place.address);
    bool ok = count > 0;
    for (size_t i = 0; ok && i < count; i++) {
        struct source_frame found;
        sources_frame(open->sources, i, &found);
        const char *name =
            i ? NULL : symbols_name(&open->symbols, site->place.address, &open->scratch);
        if (!name && *found.function)
            name = found.function;
        const char *source = name ? found.source.s : "";
        name = name ? name : open->unnamed.s;
        ok = add_frame(naming, number,
                       (struct frame){name, source, found.file.s, found.line, open->binary,
                                      i ? FRAME_INLINED : FRAME_CALLED});
    }
    return ok;
}

static int by_module(const void *left, const void *right, void *sites)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct site *at = sites;
    const int order = ORDER((uintptr_t)at[a].place.module, (uintptr_t)at[b].place.module);
    return order ? order : ORDER(at[a].place.address, at[b].place.address);
}

static bool name_sites(struct naming *naming)
{
    struct site *sites = naming->collector->sites.at;
    const size_t count = naming->collector->sites.len;
    uint32_t *order = calloc(count + 1, sizeof *order);
    if (!order)
        return false;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_module, sites);
    bool ok = true;
    for (size_t i = 0; ok && i < count;) {
        struct open_module open = {0};
        ok = open_module(&open, sites[order[i]].place.module, naming->recording);
        for (; ok && i < count && sites[order[i]].place.module == open.module; i++)
            ok = name_site(naming, &open, order[i]);
        close_module(&open);
    }
    free(order);
    return ok;
}

/* Near the format's limits, inlined frames are left out so that every called function has room. */
static uint32_t frames_that_fit(const struct naming *naming, uint32_t count, uint32_t depth)
{
    const bool too_deep = depth + count + UNWIND_MAX_FRAMES + 2 > RECORDING_MAX_DEPTH;
    const size_t nodes = naming->recording->stacks.nodes.len + naming->collector->stacks.nodes.len;
    return too_deep || nodes + count > RECORDING_MAX_NODES ? 1 : count;
}

static bool add_stacks(struct naming *naming)
{
    const struct calltree *from = &naming->collector->stacks;
    struct calltree *to = &naming->recording->stacks;
    struct position {
        uint32_t node, depth;
    } *positions = calloc(from->nodes.len + 1, sizeof *positions);
    bool ok = positions != NULL;
    for (size_t i = 0; ok && i < from->nodes.len; i++) {
        const struct call_node *node = &from->nodes.at[i];
        const struct frame_run run = naming->runs[node->item];
        struct position here = node->parent == CALLTREE_ROOT ? (struct position){CALLTREE_ROOT, 0}
                                                             : positions[node->parent];
        const uint32_t count = frames_that_fit(naming, run.count, here.depth);
        for (uint32_t k = 0; ok && k < count; k++, here.depth++)
            ok = calltree_descend(to, &here.node, naming->frames.at[run.first + k]);
        if (ok)
            to->nodes.at[here.node].count += node->count;
        naming->recording->samples += node->count;
        positions[i] = here;
    }
    free(positions);
    return ok;
}

static bool add_fatal_stack(const struct naming *naming, struct crash *crash)
{
    vec_each (site, &naming->collector->fatal_sites) {
        const struct frame_run run = naming->runs[*site];
        for (uint32_t k = run.count; k-- && crash->frames.len < RECORDING_MAX_DEPTH;)
            if (!vec_add(&crash->frames, naming->frames.at[run.first + k]))
                return false;
    }
    return true;
}

bool collector_name_stacks(struct collector *collector, struct recording *recording,
                           struct crash *crash)
{
    struct naming naming = {collector, recording,
                            .runs = calloc(collector->sites.len + 1, sizeof *naming.runs)};
    bool ok = naming.runs && name_sites(&naming);
    if (ok)
        ok = add_stacks(&naming);
    if (ok && crash)
        ok = add_fatal_stack(&naming, crash);
    vec_free(&naming.frames);
    free(naming.runs);
    return ok;
}
