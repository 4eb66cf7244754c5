#include "toolchain/gcc/value_sites.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "toolchain/gcc/notes.h"

struct histogram {
    enum counter_kind kind;
    uint32_t counters;
};

/* The dump repeats a statement once for each of its histograms, which come in these orders. */
static const struct histogram of_division[] = {
    {COUNTER_VALUE, 1}, {COUNTER_POW2, 2}, {COUNTER_INTERVAL, 4}};
static const struct histogram of_string_operation[] = {
    {COUNTER_VALUE, 1}, {COUNTER_AVERAGE, 2}, {COUNTER_ADDRESS_BITS, 1}};
static const struct histogram of_indirect_call = {COUNTER_CALL, 1};

/* A statement reads `x = a % b;`, `x = callee (arguments);` or `callee (arguments);`. */
static struct histogram histogram_of(const char *statement, size_t repeats)
{
    const char *const arguments = strstr(statement, " (");
    if (!arguments)
        return of_division[repeats % COUNT_OF(of_division)];
    const char *callee = arguments;
    while (callee > statement && callee[-1] != ' ')
        callee--;
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)(arguments - callee), callee);
    if (str_matches(name, "*memcpy *mempcpy *memmove *memset *bzero"))
        return of_string_operation[repeats % COUNT_OF(of_string_operation)];
    return of_indirect_call;
}

/* A heading reads `;; Function NAME (LINKAGE-NAME, funcdef_no=...`. NULL if it is not listed. */
static struct shape *shape_under(char *heading, const struct source *source)
{
    char *const end = strstr(heading, ", funcdef_no=");
    if (!end)
        return NULL;
    *end = '\0';
    const char *const open = strrchr(heading, '(');
    const struct function *function = open ? function_find(source, hash_str(open + 1)) : NULL;
    return function ? function->shapes.at : NULL;
}

/* Reads the text of -fdump-ipa-profile, and spoils it. */
static void add_sites(char *dump, struct source *source)
{
    struct shape *shape = NULL;
    const char *previous = "";
    size_t repeats = 0;
    for (char *line; (line = strsep(&dump, "\n"));) {
        repeats = str_eq(line, previous) ? repeats + 1 : 0;
        previous = line;
        if (str_starts(line, ";; Function ")) {
            shape = shape_under(line, source);
            if (shape)
                shape->key.sizes[COUNTER_FIRST_RUN] = 1;
        } else if (shape && str_starts(line, "Stmt ")) {
            const struct histogram histogram = histogram_of(line, repeats);
            shape->key.sizes[histogram.kind] += histogram.counters;
        }
    }
}

bool gcc_value_sites_probe(const struct job *job, const struct job_source *source,
                           struct source *into, prof_error *err)
{
    const struct path path = path_of("%s/probe.dump", job->scratch_dir);
    if (!gcc_notes_probe(job, source, path.s, into, err))
        return false;
    struct buf dump = {0};
    if (fs_read(path.s, SIZE_MAX / 8, &dump, NULL))
        add_sites(dump.data, into);
    buf_free(&dump);
    unlink(path.s); /* GCC would add the next source's to it */
    return true;
}

/* A function that has run has a place in the order of first runs, which is a value counter too. */
static bool has_value_counts(const struct shape *shape)
{
    return shape->counters && shape->key.sizes[COUNTER_FIRST_RUN] &&
           shape->counters[shape_offset(&shape->key, COUNTER_FIRST_RUN)];
}

void gcc_value_sites_drop_unfilled(struct source *source)
{
    vec_each (function, &source->functions) {
        struct shape *shape = function->shapes.at;
        if (!function->shapes.len || has_value_counts(shape))
            continue;
        for (enum counter_kind kind = COUNTER_EDGE + 1; kind < COUNTER_KINDS; kind++)
            shape->key.sizes[kind] = 0;
        vec_free(&shape->values);
    }
}
