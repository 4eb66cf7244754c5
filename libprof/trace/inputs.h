/* The traces that a command was given, and reading them on all cores. */
#ifndef TRACE_INPUTS_H
#define TRACE_INPUTS_H

#include "base/strv.h"
#include "trace/attribute.h"

struct trace_input {
    char *path;
    size_t label;   /* where the part of `path` below the folder that was named starts */
    bool in_folder; /* it may be unrelated or damaged, and is then passed over */
    bool skipped;
    bool is_merged; /* and in a folder, where it would most likely repeat the other traces */
    char *damage;   /* why, if it is a damaged trace */
};

/* Zeroed is empty. */
struct trace_inputs {
    VEC(struct trace_input) files;
    struct strv sorted_paths;
    size_t read, damaged; /* counts from trace_inputs_read */
};

/* Adds a file, or every file below a folder. */
bool trace_inputs_add(struct trace_inputs *inputs, const char *path, prof_error *err);
void trace_inputs_free(struct trace_inputs *inputs);

/* `input` is an index in `files`. */
typedef bool trace_visitor(void *context, size_t input, struct attributed *attributed,
                           prof_error *err);

/*
 * Calls `visit` with each trace, from several threads at once. Warns of damaged files in folders;
 * fails on a file that was named itself and is no sound trace, and if there is no trace at all.
 */
bool trace_inputs_read(struct trace_inputs *inputs, trace_visitor *visit, void *context,
                       const struct warner *warner, prof_error *err);
/* Visits the same traces once more, one at a time and in order. */
bool trace_inputs_reread(const struct trace_inputs *inputs, trace_visitor *visit, void *context,
                         prof_error *err);

#endif
