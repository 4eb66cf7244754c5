#include "sample/summary.h"

#include <string.h>

#include "sample/elffile.h"

const char *frame_home(const struct recording *recording, const struct frame *frame)
{
    return *frame->source ? frame->source : recording->binaries.at[frame->binary].path;
}

/* Gives each frame's index in summary->functions. */
static bool list_functions(struct summary *summary, uint32_t *function_of)
{
    const struct recording *recording = summary->recording;
    struct map numbers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < recording->frames.len; i++) {
        const struct frame *frame = &recording->frames.at[i];
        const uint64_t home =
            recording_key(frame_home(recording, frame), frame->kind == FRAME_LABEL);
        const struct hot_function *function =
            vec_intern(&summary->functions, &numbers, recording_key(frame->function, home),
                       &(struct hot_function){.frame = frame});
        ok = function != NULL;
        function_of[i] = ok ? (uint32_t)(function - summary->functions.at) : 0;
    }
    map_free(&numbers);
    return ok;
}

static bool add_to_line(struct summary *summary, struct map *numbers, const struct frame *frame,
                        uint64_t count)
{
    struct hot_line *line =
        vec_intern(&summary->lines, numbers, recording_key(frame->file, frame->line),
                   &(struct hot_line){.frame = frame});
    if (line)
        line->self += count;
    return line != NULL;
}

/* Counts what each stack's innermost frame did, and joins the stacks that differ only in lines. */
static bool count_stacks(struct summary *summary, const uint32_t *function_of,
                         struct calltree *paths)
{
    const struct recording *recording = summary->recording;
    struct seen {
        uint32_t path, host; /* the host is the function that the frame is inlined into */
    } *seen = calloc(recording->stacks.nodes.len + 1, sizeof *seen);
    struct map line_numbers = {0};
    bool ok = seen != NULL;
    for (size_t i = 0; ok && i < recording->stacks.nodes.len; i++) {
        const struct call_node *node = &recording->stacks.nodes.at[i];
        const struct frame *frame = &recording->frames.at[node->item];
        const uint32_t function = function_of[node->item];
        seen[i] = node->parent == CALLTREE_ROOT ? (struct seen){CALLTREE_ROOT, function}
                                                : seen[node->parent];
        if (frame->kind != FRAME_INLINED)
            seen[i].host = function;
        ok = calltree_descend(paths, &seen[i].path, function);
        if (!ok || !node->count)
            continue;
        paths->nodes.at[seen[i].path].count += node->count;
        summary->functions.at[function].self += node->count;
        summary->functions.at[seen[i].host].self_with_inlined += node->count;
        summary->binaries.at[frame->binary].self += node->count;
        ok = !frame->line || add_to_line(summary, &line_numbers, frame, node->count);
    }
    map_free(&line_numbers);
    free(seen);
    return ok;
}

/* A node of the tree of paths. Links are indexes, with CALLTREE_ROOT for none. */
struct branch {
    uint64_t total;
    uint32_t first_child, next_sibling;
};

struct call_walk {
    struct summary *summary;
    const struct calltree *paths;
    struct branch *branches;
    uint32_t *activations; /* how often each function is on the current path */
};

static int by_name(const struct frame *a, const struct frame *b)
{
    const int order = strcmp(a->function, b->function);
    return order ? order : strcmp(a->source, b->source);
}

static int coldest_first(const void *left, const void *right, void *context)
{
    const struct call_walk *walk = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const int order = ORDER(walk->branches[a].total, walk->branches[b].total);
    return order ? order : ORDER(b, a);
}

/* Sums up and links the branches; the entry after the last stands for the root. */
static bool link_branches(struct call_walk *walk)
{
    const size_t count = walk->paths->nodes.len;
    const struct call_node *nodes = walk->paths->nodes.at;
    struct branch *branches = walk->branches;
    uint32_t *order = calloc(count + 1, sizeof *order);
    if (!order)
        return false;
    branches[count].first_child = CALLTREE_ROOT;
    for (size_t i = count; i--;) {
        order[i] = (uint32_t)i;
        branches[i].first_child = CALLTREE_ROOT;
        branches[i].total += nodes[i].count;
        if (nodes[i].parent != CALLTREE_ROOT)
            branches[nodes[i].parent].total += branches[i].total;
    }
    qsort_r(order, count, sizeof *order, coldest_first, walk);
    for (size_t i = 0; i < count; i++) {
        const uint32_t parent = nodes[order[i]].parent;
        uint32_t *first = &branches[parent == CALLTREE_ROOT ? count : parent].first_child;
        branches[order[i]].next_sibling = *first;
        *first = order[i];
    }
    free(order);
    return true;
}

/* Recurses at most RECORDING_MAX_DEPTH deep. */
static bool visit_children(struct call_walk *walk, size_t parent, uint32_t depth)
{
    struct summary *summary = walk->summary;
    uint32_t index = walk->branches[parent].first_child;
    for (; index != CALLTREE_ROOT && walk->branches[index].total;
         index = walk->branches[index].next_sibling) {
        const struct call_node *node = &walk->paths->nodes.at[index];
        struct hot_function *function = &summary->functions.at[node->item];
        const struct hot_call call = {function->frame, depth, node->count,
                                      walk->branches[index].total};
        if (!walk->activations[node->item]++)
            function->total += call.total;
        if (depth == 1 && function->frame->kind == FRAME_LABEL)
            summary->truncated += call.total;
        if (!vec_add(&summary->calls, call) || !visit_children(walk, index, depth + 1))
            return false;
        walk->activations[node->item]--;
    }
    return true;
}

static bool list_calls(struct summary *summary, const struct calltree *paths)
{
    struct call_walk walk = {summary, paths, calloc(paths->nodes.len + 1, sizeof *walk.branches),
                             calloc(summary->functions.len + 1, sizeof *walk.activations)};
    const bool ok = walk.branches && walk.activations && link_branches(&walk) &&
                    visit_children(&walk, paths->nodes.len, 0);
    free(walk.branches);
    free(walk.activations);
    return ok;
}

static int hottest_function(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    if (a->self != b->self)
        return ORDER(b->self, a->self);
    return a->total != b->total ? ORDER(b->total, a->total) : by_name(a->frame, b->frame);
}

static int hottest_line(const void *left, const void *right)
{
    const struct hot_line *a = left, *b = right;
    const int order =
        a->self != b->self ? ORDER(b->self, a->self) : strcmp(a->frame->file, b->frame->file);
    return order ? order : ORDER(a->frame->line, b->frame->line);
}

static int hottest_binary(const void *left, const void *right)
{
    const struct hot_binary *a = left, *b = right;
    return a->self != b->self ? ORDER(b->self, a->self) : ORDER(a->binary, b->binary);
}

/* Labels, and frames that only a crash has, are no part of the lists. */
static void prune_and_sort(struct summary *summary)
{
    vec_filter(hot, &summary->functions, hot->total && hot->frame->kind != FRAME_LABEL);
    vec_filter(hot, &summary->binaries, hot->self || hot->binary->state != BINARY_NO_FILE);
    vec_sort(&summary->functions, hottest_function);
    vec_sort(&summary->lines, hottest_line);
    vec_sort(&summary->binaries, hottest_binary);
}

bool summary_build(struct summary *summary, const struct recording *recording, prof_error *err)
{
    *summary = (struct summary){.recording = recording};
    struct calltree paths = {0};
    uint32_t *function_of = calloc(recording->frames.len + 1, sizeof *function_of);
    bool ok = function_of && list_functions(summary, function_of);
    vec_each (binary, &recording->binaries)
        ok &= vec_add(&summary->binaries, (struct hot_binary){.binary = binary});
    if (ok)
        ok = count_stacks(summary, function_of, &paths);
    if (ok)
        ok = list_calls(summary, &paths);
    prune_and_sort(summary);
    calltree_free(&paths);
    free(function_of);
    return ok || fail_memory(err);
}

void summary_check_files(struct summary *summary)
{
    vec_each (hot, &summary->binaries) {
        struct elf_file file;
        if (hot->binary->state <= BINARY_STRIPPED && elf_file_open(&file, hot->binary->path)) {
            hot->replaced_since = !str_eq(identity_of(&file).s, hot->binary->identity);
            elf_file_close(&file);
        }
    }
}

void summary_free(struct summary *summary)
{
    vec_free(&summary->functions);
    vec_free(&summary->lines);
    vec_free(&summary->calls);
    vec_free(&summary->binaries);
}
