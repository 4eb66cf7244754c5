/* Giving the counts in stock .gcda files our keys. */
#include <string.h>

#include "base/fs.h"
#include "profile/graph.h"
#include "profile/merge.h"
#include "record/spelling.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/gcc/stock_unit.h"

struct gcda_import {
    const struct exchange_context *context;
    VEC(struct stock_unit) units;
    struct path root;
    struct map target_keys; /* by ident */
};

static struct path from_dir(const struct stock_unit *unit, const char *name)
{
    return path_absolute(*name == '/' ? name : path_of("%s/%s", unit->dir, name).s);
}

static void widen_to(struct path *folder, const char *path)
{
    while (strlen(folder->s) > 1 && !str_eq(folder->s, path) && !path_below(path, folder->s))
        *folder = path_dir(folder->s);
}

/* The folder that holds the compiles and their sources, or the imported one if that is above it. */
static struct path choose_root(const struct gcda_import *importer)
{
    const struct exchange_context *context = importer->context;
    if (context->root)
        return path_real(context->root);
    struct path root = path_real(importer->units.at->dir);
    vec_each (unit, &importer->units) {
        widen_to(&root, path_real(unit->dir).s);
        /* A source whose functions are all from system headers says nothing of the tree. */
        if (!str_starts(unit->file, "/usr/include/"))
            widen_to(&root, path_dir(from_dir(unit, unit->file).s).s);
    }
    const bool above = context->folder && !context->unpacked && path_below(root.s, context->folder);
    return above ? path_of("%s", context->folder) : root;
}

/* The files tell the compiler's version, but not the machine that it compiles for. */
static struct path target_name(const struct compiler *compiler, unsigned major)
{
    const char *machine = strchr(compiler->target + strlen(gcc_toolchain.name) + 1, '-');
    return path_of("%s-%u%s", gcc_toolchain.name, major, machine ? machine : "");
}

/* Counts in the very shape that profctl's own build has add up with that build's. */
static const struct shape *known_shape(const struct source *known, const struct function *function,
                                       const struct shape_key *key)
{
    const struct function *twin = known ? function_find(known, function->key) : NULL;
    for (size_t i = 0; twin && i < twin->shapes.len; i++) {
        const struct shape_key *theirs = &twin->shapes.at[i].key;
        if (theirs->checksum == key->checksum &&
            theirs->sizes[COUNTER_EDGE] == key->sizes[COUNTER_EDGE] &&
            (!key->graph_digest || key->graph_digest == theirs->graph_digest))
            return &twin->shapes.at[i];
    }
    return NULL;
}

static bool add_function(const struct gcda_import *importer, const struct source *known,
                         const struct function *named, const struct function *raw,
                         struct source *source, uint64_t context)
{
    struct shape counts = *raw->shapes.at;
    const struct shape *model = known_shape(known, named, &named->shapes.at->key);
    struct shape_key key = model ? model->key : counts.key;
    if (!model)
        model = named->shapes.at;
    key.graph_digest = model->key.graph_digest;
    struct function *function = function_put(source, named->key, named->name);
    struct shape *shape = function ? shape_put(function, &key) : NULL;
    if (!shape || !function_describe(function, named->scope, named->flags) ||
        !shape_set_graph(shape, model->graph, model->graph_len) ||
        !shape_add_context(shape, context))
        return false;
    function_place(function, raw->position);
    if (memcmp(key.sizes, counts.key.sizes, sizeof key.sizes) == 0)
        return shape_add_rekeyed(shape, &counts, &importer->target_keys);
    return !counts.counters || shape_transfer_edges(shape, &counts);
}

static bool add_unit(const struct gcda_import *importer, const struct stock_unit *unit,
                     struct profile *into)
{
    const char *root = importer->root.s;
    const struct path name = target_name(importer->context->compiler, unit->major);
    const struct target *known = target_find(importer->context->known, name.s);
    const struct path spelling = spelling_portable(root, unit->file);
    const struct path output = spelling_portable(root, unit->output);
    /* No compile has this context, so a rebuild assumes nothing about the source's text. */
    const uint64_t context = hash_and_str(hash_str(spelling.s), output.s);
    struct target *target = target_put(into, name.s);
    struct source *source = target ? source_put(target, unit->names.key, unit->names.path) : NULL;
    if (!source || !variant_put(source, context, spelling.s, output.s))
        return false;
    source->runs = saturating_add(source->runs, unit->raw.runs);
    /* GCC keeps only the low 32 bits of this sum. */
    uint64_t sum_max = unit->raw.sum_max;
    vec_each (named, &unit->names.functions) {
        const struct function *raw = function_find(&unit->raw, named->ident);
        if (raw && !add_function(importer, known ? source_find(known, source->key) : NULL, named,
                                 raw, source, context))
            return false;
        sum_max = raw && function_max(raw) > sum_max ? function_max(raw) : sum_max;
    }
    source->sum_max = saturating_add(source->sum_max, sum_max);
    return true;
}

static int source_order(const void *a, const void *b)
{
    return ORDER(((const struct stock_unit *)a)->names.key,
                 ((const struct stock_unit *)b)->names.key);
}

/* Every call target needs its key before any counts are added. */
static bool add_units(struct gcda_import *importer, struct profile *into)
{
    importer->root = choose_root(importer);
    vec_each (unit, &importer->units) {
        struct source *names = &unit->names;
        names->path =
            strdup(source_name(importer->root.s, from_dir(unit, unit->file).s, &names->key).s);
        if (!names->path)
            return false;
        vec_each (function, &names->functions)
            if (!map_set(&importer->target_keys, function->ident,
                         function_target_key(names, function)))
                return false;
    }
    /* In this order each source goes to the end of the profile. */
    vec_sort(&importer->units, source_order);
    vec_each (unit, &importer->units)
        if (!add_unit(importer, unit, into))
            return false;
    return true;
}

static bool read_unit(struct gcda_import *importer, const char *path, struct strv *rejects)
{
    struct stock_unit unit = {0};
    prof_error cause;
    const bool is_read = stock_unit_read(importer->context, path, &unit, &cause);
    if (is_read && unit.raw.functions.len && vec_add(&importer->units, unit))
        return true;
    const bool ok = is_read ? !unit.raw.functions.len : cause.code != PROF_ERROR_MEMORY;
    if (!is_read)
        strv_addf(rejects, "%s: %s", path, cause.message);
    stock_unit_clear(&unit);
    return ok;
}

bool gcc_import(const struct exchange_context *context, const struct strv *paths,
                struct profile *into, struct strv *rejects, prof_error *err)
{
    if (!context->compiler)
        return fail(err, ".gcda files do not tell what machine they are for; name the GCC that "
                         "made them with --compiler");
    struct gcda_import importer = {.context = context};
    bool ok = true;
    for (size_t i = 0; ok && i < paths->len; i++)
        ok = read_unit(&importer, paths->at[i], rejects);
    if (ok && importer.units.len)
        ok = add_units(&importer, into);
    vec_each (unit, &importer.units)
        stock_unit_clear(unit);
    vec_free(&importer.units);
    map_free(&importer.target_keys);
    return ok || fail_memory(err);
}
